// The classes of character that decide where text is cut into pieces. They follow Unicode 16, as
// tiktoken does, whichever version the host has.
import * as unicode from "../generated/unicode.js";

/** In the order of their codes. The first is every character that is not named otherwise. */
// prettier-ignore
export const CLASSES = [
  "symbol", "apostrophe", "slash", "number", "mark", "caseless", "blank", "space", "newline", "end",
  // The letters of contractions have classes of their own, in each case.
  "lower", "stmd", "rv", "l", "e", "UPPER", "STMD", "RV", "L", "E",
] as const;

export type CharacterClass = (typeof CLASSES)[number];

/** The class of each code point. The empty planes are never written, so they take no memory. */
export const CLASS_CODES = new Uint8Array(0x110000);

/** `steps` alternates the distance to the next range and that range's length. */
function assignRanges(steps: number[], name: CharacterClass): void {
  const code = CLASSES.indexOf(name);
  for (let at = 0, end = 0; at < steps.length; at += 2) {
    const start = end + steps[at]!;
    end = start + steps[at + 1]!;
    CLASS_CODES.fill(code, start, end);
  }
}

function assign(characters: string, name: CharacterClass): void {
  for (const character of characters) CLASS_CODES[character.charCodeAt(0)] = CLASSES.indexOf(name);
}

assignRanges(unicode.LETTERS, "caseless");
assignRanges(unicode.UPPERCASE, "UPPER");
assignRanges(unicode.TITLECASE, "UPPER");
assignRanges(unicode.LOWERCASE, "lower");
assignRanges(unicode.MARKS, "mark");
assignRanges(unicode.NUMBERS, "number");
assignRanges(unicode.WHITE_SPACE, "space");
assign(" ", "blank");
assign("\r\n", "newline");
assign("'", "apostrophe");
assign("/", "slash");
for (const name of ["stmd", "rv", "l", "e", "STMD", "RV", "L", "E"] as const) assign(name, name);
// Unicode folds the long s to s.
assign("ſ", "stmd");
