// Character classes over UTF-8, from Unicode 16 as in tiktoken, whichever version the host has.
import * as unicode from "../generated/unicode.js";

/** May stand in the capitalised start of a word. Caseless letters and marks are UPPER and LOWER. */
export const UPPER = 1;
export const LOWER = 2;
export const LETTER = 4;
export const NUMBER = 8;
export const SPACE = 16;
export const NEWLINE = 32;
/** Not a letter, a number or a space. */
export const SYMBOL = 64;

/** Written after the text. UTF-8 never uses it and it has no class, so every scan stops there. */
export const END_OF_TEXT = 0xff;

// Stored with SYMBOL flipped, so that the empty planes stay zero and take no memory.
const classes = new Uint8Array(0x110000);

/** `steps` alternates the distance to the next range and that range's length. */
function assign(steps: number[], flags: number): void {
  for (let at = 0, end = 0; at < steps.length; at += 2) {
    const start = end + steps[at]!;
    end = start + steps[at + 1]!;
    classes.fill(flags ^ SYMBOL, start, end);
  }
}

assign(unicode.LETTERS, LETTER | UPPER | LOWER);
assign(unicode.UPPERCASE, LETTER | UPPER);
assign(unicode.TITLECASE, LETTER | UPPER);
assign(unicode.LOWERCASE, LETTER | LOWER);
assign(unicode.MARKS, SYMBOL | UPPER | LOWER);
assign(unicode.NUMBERS, NUMBER);
assign(unicode.WHITE_SPACE, SPACE);
classes[0x0a] = classes[0x0d] = (SPACE | NEWLINE) ^ SYMBOL;

/** The class of the character that starts at `at`. */
export function classAt(bytes: Uint8Array, at: number): number {
  const lead = bytes[at]!;
  return lead < 0x80 ? classes[lead]! ^ SYMBOL : wideClassAt(bytes, at, lead);
}

function wideClassAt(bytes: Uint8Array, at: number, lead: number): number {
  const second = bytes[at + 1]! & 63;
  if (lead < 0xe0) return classes[((lead & 31) << 6) | second]! ^ SYMBOL;
  const rest = (second << 6) | (bytes[at + 2]! & 63);
  if (lead < 0xf0) return classes[((lead & 15) << 12) | rest]! ^ SYMBOL;
  if (lead === END_OF_TEXT) return 0;
  return classes[((lead & 7) << 18) | (rest << 6) | (bytes[at + 3]! & 63)]! ^ SYMBOL;
}

/** Where the character that starts at `at` ends. */
export function after(bytes: Uint8Array, at: number): number {
  const lead = bytes[at]!;
  return at + (lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
}

/** Where the run of characters that have one of `flags` ends. */
export function skip(bytes: Uint8Array, at: number, flags: number): number {
  while (classAt(bytes, at) & flags) at = after(bytes, at);
  return at;
}
