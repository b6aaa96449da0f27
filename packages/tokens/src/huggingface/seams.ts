// Vocabularies in characters often have no pattern to cut the text. But where no merge joins two
// characters, no token can span them, so a cut there changes nothing and gives pieces to cache.
import { characterSize, readCodePoint } from "../bpe/utf8.js";
import type { Splitter } from "./pre-tokenizer.js";

export interface Seams {
  /** Notes that some merge joins these two code points. */
  join: (before: number, after: number) => void;
  splitter: Splitter;
}

const BITS = 21;

function hashPair(before: number, after: number): number {
  return Math.imul(Math.imul(before, 0x2c1b3c6d) ^ after, 0x9e3779b1) >>> (32 - BITS);
}

export function createSeams(): Seams {
  // Two pairs may share a bit. That only misses a cut.
  const joined = new Int32Array(1 << (BITS - 5));
  return {
    join(before, after) {
      const bit = hashPair(before, after);
      joined[bit >> 5]! |= 1 << bit;
    },
    splitter: (next) => (bytes, start, end) => {
      let before = readCodePoint(bytes, start);
      for (let at = start; (at += characterSize(bytes[at]!)) < end;) {
        const after = readCodePoint(bytes, at);
        const bit = hashPair(before, after);
        if (((joined[bit >> 5]! >> bit) & 1) === 0) {
          next(bytes, start, at);
          start = at;
        }
        before = after;
      }
      next(bytes, start, end);
    },
  };
}
