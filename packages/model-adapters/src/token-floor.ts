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

const LONGEST_WIDE_TOKEN = 12;

/**
 * About the fewest tokens that a tokenizer makes of `text`: one for a word, for a few digits, for a
 * run of marks that does not lead into a word, and for two Chinese, Japanese or Korean characters.
 */
export function tokenFloor(text: string): number {
  let tokens = 0;
  let previous: Kind = "other";
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    const isApostrophe: boolean = previous === "letter" && (unit === 0x27 || unit === 0x2019);
    const kind: Kind = isApostrophe ? "letter" : kindOf(unit);
    if (kind === "wide") {
      // A stock phrase can be one token, so saying it over and over adds nothing.
      const before = text.slice(Math.max(0, index - LONGEST_WIDE_TOKEN), index);
      if (!before.includes(text.charAt(index))) tokens += 1 / 2;
    } else if (kind === previous) tokens += kind === "digit" ? 1 / 4 : 0;
    else if (kind === "letter") tokens += previous === "mark" ? 0 : 1;
    else if (kind === "digit") tokens += 1 / 2;
    else if (kind === "mark") tokens += 1;
    previous = kind;
  }
  return tokens;
}

type Kind = "letter" | "digit" | "mark" | "wide" | "other";

function kindOf(unit: number): Kind {
  const lower = unit | 0x20;
  if ((lower >= 0x61 && lower <= 0x7a) || (unit >= 0xc0 && unit < 0x2000)) return "letter";
  if (unit >= 0x30 && unit <= 0x39) return "digit";
  if (unit > 0x20 && unit < 0x7f) return "mark";
  return unit >= 0x2e80 && unit < 0xd800 ? "wide" : "other";
}

const measured = new WeakMap<Message, { chars: number; tokens: number }>();

/** The length of `countedText`, without its arrays: this runs on all of each request. */
function charsOf({ parts }: Message): number {
  let chars = 0;
  for (const part of parts) {
    if (part.type === "text") chars += part.text.length;
    if (part.type === "tool" || part.type === "tool-call") chars += part.input.length;
    if (part.type === "tool" || part.type === "tool-result") chars += part.output.length;
  }
  return chars;
}

export function requestChars({ system = "", messages }: ModelRequest): number {
  let chars = system.length;
  for (const message of messages) chars += charsOf(message);
  return chars;
}

/** The floor of a whole request. A message is scanned again only if its length has changed. */
export function requestFloor({ system = "", messages }: ModelRequest): number {
  let total = tokenFloor(system);
  for (const message of messages) {
    const chars = charsOf(message);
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
