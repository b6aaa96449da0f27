import type { Merge } from "./merge.js";
import type { FindToken } from "./vocabulary.js";

// A slot is four words: the piece's first twelve bytes, and then a summary, which is 0 if it is free.
// The summary has the piece's length (4 bits), its number of tokens (4) and the place of its entry.
// Those two are exact for a piece of up to twelve bytes, which is so counted from its slot alone.
// An entry in the store is the number of tokens and the tokens. Before it stands the rest of its key:
// the bytes past twelve, and the length.
const SLOT_BITS = 17;
const SLOT_MASK = (4 << SLOT_BITS) - 1;
const MAX_ENTRIES = 90_000;
const STORE_WORDS = 1 << 20;
const INLINE_BYTES = 12;

export interface PieceCache {
  /**
   * The entry for the piece from `start` to `end`, merged now if it is new. It is valid until the
   * next call. `isPart` is 1 for a part of a longer piece, and 0 for a whole one.
   */
  find: (view: DataView, start: number, end: number, isPart: number) => number;
  /** Has each entry's number of tokens, followed by those tokens. */
  store: Int32Array;
  /**
   * The tokens in the short pieces between `cuts` that are found at the first look, which is most.
   * The indexes of the other pieces go to `missed`, followed by -1.
   */
  countKnown: (view: DataView, pieces: number) => number;
  missed: Int32Array;
}

/**
 * Remembers the tokens of pieces in a fixed amount of memory: when it is full, it starts again.
 * It reads bytes four at a time, and so up to twelve past a piece's end.
 */
export function createPieceCache(
  cuts: Int32Array,
  merge: Merge,
  findPiece?: FindToken,
): PieceCache {
  // Written at once, because a page that is read first costs the system twice the work.
  const slots = new Int32Array(4 << SLOT_BITS).fill(0);
  const store = new Int32Array(STORE_WORDS);
  const missed = new Int32Array(cuts.length);
  /** At `8 + n`, what keeps the first n bytes of a word. */
  const masks = new Int32Array(32).fill(-1, 12);
  masks.set([0xff, 0xffff, 0xffffff], 9);
  let entries = 0;
  let stored = 0;

  const slotOf = (first: number, second: number, third: number): number => {
    const hash = Math.imul(first, 0x2c1b3c6d) ^ Math.imul(second, 0x297a2d39) ^ third;
    return (Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> (32 - SLOT_BITS)) << 2;
  };

  // No branch depends on the text, so the processor overlaps the reads of many pieces.
  function countKnown(view: DataView, pieces: number): number {
    // V8 treats a table as a constant only if it is read from the closure outside the loop.
    const slotTable = slots;
    const maskTable = masks;
    const cutList = cuts;
    const missList = missed;
    let count = 0;
    let misses = 0;
    for (let piece = 0, start = cutList[0]!; piece < pieces; piece++) {
      const end = cutList[piece + 1]!;
      const excess = (end - start - INLINE_BYTES - 1) | 0;
      /** Thirteen for every longer piece, which no summary has. */
      const length = (INLINE_BYTES + 1 + (excess & (excess >> 31))) & 15;
      const first = view.getInt32(start, true) & maskTable[length + 8]!;
      const second = view.getInt32((start + 4) | 0, true) & maskTable[length + 4]!;
      const third = view.getInt32((start + 8) | 0, true) & maskTable[length]!;
      const slot = slotOf(first, second, third);
      const summary = slotTable[slot + 3]!;
      const difference =
        (slotTable[slot]! ^ first) |
        (slotTable[slot + 1]! ^ second) |
        (slotTable[slot + 2]! ^ third) |
        ((summary & 15) ^ length);
      const isKnown = Math.clz32(difference) >> 5;
      count = (count + ((summary >> 4) & 15 & (0 - isKnown))) | 0;
      missList[misses] = piece;
      misses = (misses + 1 - isKnown) | 0;
      start = end;
    }
    missList[misses] = -1;
    return count;
  }

  function find(view: DataView, start: number, end: number, isPart: number): number {
    const size = end - start;
    if (entries >= MAX_ENTRIES || stored + 2 * size + 2 > STORE_WORDS) {
      slots.fill(0);
      entries = stored = 0;
    }
    const length = Math.min(size, INLINE_BYTES + 1);
    const first = view.getInt32(start, true) & masks[length + 8]!;
    const second = view.getInt32(start + 4, true) & masks[length + 4]!;
    const third = view.getInt32(start + 8, true) & masks[length]!;

    // The rest of the key is written where a new entry would have it.
    const keyStart = stored;
    let entry = keyStart;
    let rest = third;
    for (let at = start + INLINE_BYTES; at < end; at += 4) {
      const word = view.getInt32(at, true) & masks[8 + Math.min(end - at, 4)]!;
      rest = Math.imul(rest ^ (rest >>> 15), 0x9e3779b1) ^ word;
      store[entry++] = word;
    }
    store[entry++] = (size << 1) | isPart;

    let slot = slotOf(first, second, rest);
    for (; slots[slot + 3] !== 0; slot = (slot + 4) & SLOT_MASK) {
      const known = slots[slot + 3]! >> 8;
      let difference =
        (slots[slot]! ^ first) | (slots[slot + 1]! ^ second) | (slots[slot + 2]! ^ third);
      for (let back = 1; difference === 0; back++) {
        if (entry - back < keyStart) return known;
        difference = store[known - back]! ^ store[entry - back]!;
      }
    }

    const whole = findPiece && isPart === 0 ? findPiece(view, start, end) : -1;
    store[entry + 1] = whole;
    const count = whole >= 0 ? 1 : merge(view, start, end, store, entry + 1);
    store[entry] = count;
    stored = entry + 1 + count;
    entries++;
    slots[slot] = first;
    slots[slot + 1] = second;
    slots[slot + 2] = third;
    // No piece is looked for by the length 15.
    const isSlow = Number(size > INLINE_BYTES) | isPart;
    slots[slot + 3] = (entry << 8) | ((count & 15) << 4) | length | (15 * isSlow);
    return entry;
  }

  return { find, store, countKnown, missed };
}
