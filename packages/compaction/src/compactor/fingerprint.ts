import type { Part } from "@windrow/messages";
import { hash } from "../text.js";
import type { History } from "../view/history.js";

const withoutCacheMarks = (key: string, value: unknown): unknown =>
  /^(?:cache_control|cacheControl|cachePoint)$/.test(key) ? undefined : value;

/** What a part says. Cache marks and other spellings of the same content are in `native`, left out. */
function contentOf(part: Part): string[] {
  switch (part.type) {
    case "text":
    case "reasoning":
      return [part.text];
    case "tool":
      return [part.name, part.input, part.output];
    case "tool-call":
      return [part.id, part.name, part.input];
    case "tool-result":
      return [part.id, part.output, ...(part.attachments ?? []).flatMap(contentOf)];
    case "media":
      return [part.data ?? part.url ?? ""];
    case "approval":
      return [part.id, String(part.approved)];
    case "opaque":
      return [JSON.stringify(part.value ?? null, withoutCacheMarks)];
  }
}

/** Tells the first `length` turns from any others that they could be mistaken for. Not a secret. */
export function fingerprintOf({ turns }: History, length: number): string {
  // One pass over the text; the second half makes it 64 bits wide.
  let [chain, mix] = [0, 0];
  function add(text: string): void {
    chain = hash(text, chain + 1);
    mix = (Math.imul(mix, 31) + chain) >>> 0;
  }
  for (const { message } of turns.slice(0, length)) {
    add(message.role);
    for (const part of message.parts) [part.type, ...contentOf(part)].forEach(add);
  }
  return `${chain.toString(36)}-${mix.toString(36)}`;
}
