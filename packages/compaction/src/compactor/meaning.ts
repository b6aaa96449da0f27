// What a message means, whatever a store or a client has done to its spelling. Saved states hold
// digests of this, so a change here costs each of them one compaction.
import type { Message, Part } from "@windrow/messages";
import { isRecord, parseContainer } from "../json.js";

const CACHE_MARK = /^(?:cache_control|cacheControl|cachePoint)$/;
const QUERY_PARAMETER = /[?&]([\w-]{1,32})=[^\s&#"'<>)\\]*/g;
/** Those of S3, CloudFront, Google Cloud, Azure, Alibaba, Discord, and the usual home-made ones. */
const SIGNING =
  /^(?:x-(?:amz|goog|oss)-[\w-]+|(?:aws|oss)accesskeyid|googleaccessid|key-pair-id|policy|sig(?:nature)?|s[eiprstv]|spr|sk(?:oid|tid|[tesv])|exp(?:ires?|iry)?|ex|is|hm|hmac|jwt|verify|(?:access_|__cld_)?token(?:__)?)$/i;
const SIGNED = /[?&][\w-]{0,16}(?:sig|signature|token|token__|hm|hmac|jwt|verify)=/i;

function withoutSignatures(text: string): string {
  if (!text.includes("://") || !SIGNED.test(text)) return text;
  return text.replace(QUERY_PARAMETER, (whole, name: string) => (SIGNING.test(name) ? "" : whole));
}

function inKeyOrder(key: string, value: unknown): unknown {
  if (CACHE_MARK.test(key)) return undefined;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** One spelling of a text that may be JSON, and may hold signed URLs. */
export function respell(text: string): string {
  const value = parseContainer(text);
  try {
    return withoutSignatures(value ? JSON.stringify(value, inKeyOrder) : text);
  } catch {
    // Nested too deeply to write again.
    return text;
  }
}

/** What a part says. Cache marks and other spellings of the same content are in `native`, left out. */
export function partTexts(part: Part): string[] {
  switch (part.type) {
    case "text":
    case "reasoning":
      return [part.text];
    case "tool":
      return [part.name, part.input, part.output];
    case "tool-call":
      return [part.id, part.name, part.input];
    case "tool-result":
      return [part.id, part.output, ...(part.attachments ?? []).flatMap(partTexts)];
    case "media":
      return [part.data ?? part.url ?? ""];
    case "approval":
      return [part.id, String(part.approved)];
    case "opaque":
      return [
        JSON.stringify(part.value ?? null, (key, value: unknown) =>
          CACHE_MARK.test(key) ? undefined : value,
        ),
      ];
  }
}

/** Reasoning is left out, because clients strip it from old turns. */
export function messageTexts({ role, parts }: Message): string[] {
  const texts: string[] = [role];
  for (const part of parts) {
    if (part.type === "reasoning") continue;
    texts.push("isError" in part && part.isError ? "error" : part.type, ...partTexts(part));
  }
  return texts;
}

/**
 * A text that is the same for two messages that differ only in the order of their JSON's keys, in
 * cache marks, in the signatures of their URLs or in reasoning.
 */
export function canonicalText(message: Message): string {
  return messageTexts(message)
    .map(respell)
    .map((text) => `${text.length}:${text}`)
    .join("");
}
