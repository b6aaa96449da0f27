// The kinds of character on which other vocabularies differ from o200k. A family's estimate is a
// multiple of `safeCount`, plus a weight for each character by its kind.
import { SCRIPTS } from "../estimate/features.js";

/**
 * Each ASCII character has the first kind that fits, and any other has its script's. The first two
 * are letters that many languages use more than English does.
 */
const ASCII_KINDS = [/a/, /[gjkz]/, /[a-z]/, /[A-Z]/, /\d/, / /, /\t/, /\r/, /\n/, /[!-~]/, /./];
/** From this kind on, an ASCII character that repeats the one before has a kind of its own. */
const FIRST_REPEATING = 5;
const FIRST_SCRIPT = 2 * ASCII_KINDS.length - FIRST_REPEATING;

export const KINDS = FIRST_SCRIPT + SCRIPTS.length;

/** Adds up `weights[kind]` over the code units of `text`. */
export type KindSum = (text: string, weights: ArrayLike<number>) => number;

export function createKindSum(): KindSum {
  /** By code unit, and from 0x10000 on for a unit that repeats the one before. */
  const kinds = new Uint8Array(0x20000);
  SCRIPTS.forEach((start, script) => kinds.fill(FIRST_SCRIPT + script, start, 0x10000));
  kinds.copyWithin(0x10000, 0, 0x10000);
  for (let unit = 0; unit < 128; unit++) {
    const kind = ASCII_KINDS.findIndex((set) => set.test(String.fromCharCode(unit)));
    kinds[unit] = kind;
    kinds[0x10000 + unit] =
      kind < FIRST_REPEATING ? kind : kind + ASCII_KINDS.length - FIRST_REPEATING;
  }

  return (text, weights) => {
    let sum = 0;
    for (let at = 0, before = -1; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      sum += weights[kinds[unit === before ? 0x10000 + unit : unit]!]!;
      before = unit;
    }
    return sum;
  };
}
