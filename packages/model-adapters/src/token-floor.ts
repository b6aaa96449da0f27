import type { Message, Part } from "@windrow/messages";
import type { ModelRequest } from "./model.js";

/** The text that every provider counts. Old reasoning is left out: many drop it. */
export function countedText(part: Part): string[] {
  switch (part.type) {
    case "text":
      return [part.text];
    case "tool":
      return [part.input, part.output];
    case "tool-call":
      return [part.input];
    case "tool-result":
      return [part.output];
    default:
      return [];
  }
}

const FIRST_WIDE_SCRIPT = 0x2e80;
const LAST_WIDE_SCRIPT = 0xd7ff;
const LONGEST_WIDE_TOKEN = 12;

/**
 * About the fewest tokens that any tokenizer makes of `text`: one a word, one for three digits, and
 * one for two Chinese, Japanese or Korean characters. Spaces and punctuation are free, since a long
 * run of them can be one token.
 */
export function tokenFloor(text: string): number {
  let tokens = 0;
  let inWord = false;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    const lower = unit | 32;
    const isLetter = (lower >= 97 && lower <= 122) || (unit >= 0xc0 && unit < 0x2000);
    if (isLetter) tokens += inWord ? 0 : 1;
    else if (unit >= 48 && unit <= 57) tokens += 1 / 3;
    else if (unit >= FIRST_WIDE_SCRIPT && unit <= LAST_WIDE_SCRIPT) {
      // A stock phrase can be one token, so saying it over and over adds nothing.
      const before = text.slice(Math.max(0, index - LONGEST_WIDE_TOKEN), index);
      if (!before.includes(text.charAt(index))) tokens += 1 / 2;
    }
    inWord = isLetter;
  }
  return tokens;
}

const measured = new WeakMap<Message, { chars: number; tokens: number }>();

/** The floor of a whole request. A message is scanned again only if its length has changed. */
export function requestFloor({ system = "", messages }: ModelRequest): number {
  let total = tokenFloor(system);
  for (const message of messages) {
    let chars = 0;
    for (const part of message.parts) for (const text of countedText(part)) chars += text.length;
    let size = measured.get(message);
    if (size?.chars !== chars) {
      const texts = message.parts.flatMap(countedText);
      size = { chars, tokens: texts.reduce((sum, text) => sum + tokenFloor(text), 0) };
      measured.set(message, size);
    }
    total += size.tokens;
  }
  return Math.floor(total);
}
