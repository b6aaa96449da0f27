import { messageRules, type Family, type Message, type Part } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import { isRecord } from "../json.js";
import { sum } from "../numbers.js";
import { encryptedTokens, mediaTokens, opaqueTokens } from "./media.js";
import { loadedToolTokens } from "./tools.js";
import { isUnseen } from "./unseen.js";

/** Tokens that are not text: 3 and the role for a message, as OpenAI documents, and a call's syntax. */
export const FRAMING = { request: 3, message: 4, call: 4, result: 4 };

export interface Scale {
  count: Counter;
  family: Family | undefined;
  /** The request's tools, of which a message may load a deferred one. */
  tools?: unknown;
}

export function partTokens(part: Part, scale: Scale): number {
  const { count, family } = scale;
  if (isUnseen(part)) return 0;
  switch (part.type) {
    case "text":
      return count(part.text);
    case "tool-call":
      return FRAMING.call + count(part.name) + count(part.input);
    case "tool-result": {
      const attached = sum(part.attachments ?? [], (attachment) => partTokens(attachment, scale));
      return FRAMING.result + count(part.output) + attached;
    }
    case "tool": {
      const framing = FRAMING.call + FRAMING.message + FRAMING.result;
      return framing + count(part.name) + count(part.input) + count(part.output);
    }
    case "reasoning":
      // The text may be only a summary of what the signature holds.
      return Math.max(count(part.text), encryptedTokens(part.signature ?? ""));
    case "media":
      return mediaTokens(part, family);
    case "approval":
      return FRAMING.call + opaqueTokens(part.native, count);
    case "opaque":
      return opaqueTokens(part.value, count);
  }
}

export function messageTokens(message: Message, scale: Scale): number {
  if (isUnseen(message)) return 0;
  const loads = scale.tools ? messageRules(message).loads : undefined;
  const loaded = loads ? loadedToolTokens(scale.tools, loads, scale.count) : 0;
  const speaker = message.native?.["openai-chat"]?.name;
  const name = typeof speaker === "string" ? 1 + scale.count(speaker) : 0;
  return FRAMING.message + name + loaded + sum(message.parts, (part) => partTokens(part, scale));
}

/** A system prompt that is sent beside the messages: a string, text blocks, or a Gemini content. */
export function systemTokens(system: unknown, count: Counter): number {
  function textTokens(value: unknown): number {
    if (typeof value === "string") return count(value);
    if (Array.isArray(value)) return sum(value, textTokens);
    const inner = isRecord(value) ? (value.text ?? value.parts ?? value.content) : undefined;
    return inner === undefined ? opaqueTokens(value, count) : textTokens(inner);
  }
  return system ? FRAMING.message + textTokens(system) : 0;
}
