import type { Merge } from "./merge.js";
import type { FindToken } from "./vocabulary.js";

// A slot is four words: the piece's first twelve bytes, and then a summary, which is 0 if it is free.
// The summary has the piece's length (4 bits), its number of tokens (4) and the place of its entry.
// Those two are exact for a piece of up to twelve bytes, which is so counted from its slot alone.
// An entry in the store is the length, the number of tokens, the tokens, and the bytes past twelve.
const SLOT_BITS = 17;
const SLOT_MASK = (4 << SLOT_BITS) - 1;
const MAX_ENTRIES = 90_000;
const STORE_WORDS = 1 << 20;
const INLINE_BYTES = 12;

export interface PieceCache {
  /** The entry for the piece from `start` to `end`, merged now if it is new. Valid until the next. */
  find: (view: DataView, start: number, end: number, isWhole: boolean) => number;
  countAt: (entry: number) => number;
  tokenAt: (entry: number, index: number) => number;
  /**
   * The tokens in the short pieces between `cuts` that are found at the first look, which is most.
   * The indexes of the other pieces go to `missed`, followed by -1.
   */
  countKnown: (view: DataView, cuts: Int32Array, pieces: number, missed: Int32Array) => number;
}

function slotOf(first: number, second: number, third: number): number {
  const hash = Math.imul(first, 0x2c1b3c6d) ^ Math.imul(second, 0x297a2d39) ^ third;
  return (Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> (32 - SLOT_BITS)) << 2;
}

/**
 * Remembers the tokens of pieces in a fixed amount of memory: when it is full, it starts again.
 * It reads bytes four at a time, and so up to twelve past a piece's end.
 */
export function createPieceCache(merge: Merge, findPiece?: FindToken): PieceCache {
  const slots = new Int32Array(4 << SLOT_BITS);
  /** At `8 + n`, what keeps the first n bytes of a word. */
  const masks = new Int32Array(24).fill(-1, 12);
  masks.set([0xff, 0xffff, 0xffffff], 9);
  let store = new Int32Array(STORE_WORDS);
  let entries = 0;
  let stored = 0;

  function wordAt(view: DataView, at: number, end: number): number {
    return view.getInt32(at, true) & masks[8 + Math.min(end - at, 4)]!;
  }

  // No branch depends on the text, so the processor overlaps the reads of many pieces.
  function countKnown(
    view: DataView,
    cuts: Int32Array,
    pieces: number,
    missed: Int32Array,
  ): number {
    const slotTable = slots;
    const maskTable = masks;
    let count = 0;
    let misses = 0;
    for (let piece = 0, start = cuts[0]!; piece < pieces; piece++) {
      const end = cuts[piece + 1]!;
      const excess = (end - start - INLINE_BYTES - 1) | 0;
      /** Thirteen for every longer piece, which no summary has. */
      const length = (INLINE_BYTES + 1 + (excess & (excess >> 31))) | 0;
      const first = view.getInt32(start, true) & maskTable[length + 8]!;
      const second = view.getInt32(start + 4, true) & maskTable[length + 4]!;
      const third = view.getInt32(start + 8, true) & maskTable[length]!;
      const slot = slotOf(first, second, third);
      const summary = slotTable[slot + 3]!;
      const difference =
        (slotTable[slot]! ^ first) |
        (slotTable[slot + 1]! ^ second) |
        (slotTable[slot + 2]! ^ third) |
        ((summary & 15) ^ length);
      const isKnown = Math.clz32(difference) >> 5;
      count = (count + ((summary >> 4) & 15 & (0 - isKnown))) | 0;
      missed[misses] = piece;
      misses = (misses + 1 - isKnown) | 0;
      start = end;
    }
    missed[misses] = -1;
    return count;
  }

  function find(view: DataView, start: number, end: number, isWhole: boolean): number {
    const key = isWhole ? end - start : start - end;
    if (entries >= MAX_ENTRIES || stored + 2 * (end - start) + 2 > STORE_WORDS) clear(end - start);
    const first = wordAt(view, start, end);
    const second = wordAt(view, start + 4, end);
    const third = wordAt(view, start + 8, end);
    let rest = third;
    for (let at = start + INLINE_BYTES; at < end; at += 4) {
      rest = Math.imul(rest ^ (rest >>> 15), 0x9e3779b1) ^ wordAt(view, at, end);
    }

    let slot = slotOf(first, second, rest);
    for (; slots[slot + 3] !== 0; slot = (slot + 4) & SLOT_MASK) {
      if (((slots[slot]! ^ first) | (slots[slot + 1]! ^ second) | (slots[slot + 2]! ^ third)) !== 0)
        continue;
      const entry = slots[slot + 3]! >> 8;
      if (restMatches(entry, key, view, start, end)) return entry;
    }

    const entry = stored;
    store[entry + 2] = isWhole && findPiece ? findPiece(view, start, end) : -1;
    const count = store[entry + 2]! >= 0 ? 1 : merge(view, start, end, store, entry + 2);
    store[entry] = key;
    store[entry + 1] = count;
    stored += 2 + count;
    for (let at = start + INLINE_BYTES; at < end; at += 4) store[stored++] = wordAt(view, at, end);
    slots[slot] = first;
    slots[slot + 1] = second;
    slots[slot + 2] = third;
    slots[slot + 3] =
      (entry << 8) |
      ((count & 15) << 4) |
      (end - start > INLINE_BYTES || !isWhole ? 15 : end - start);
    entries++;
    return entry;
  }

  function restMatches(
    entry: number,
    key: number,
    view: DataView,
    start: number,
    end: number,
  ): boolean {
    let difference = store[entry]! ^ key;
    let word = entry + 2 + store[entry + 1]!;
    for (let at = start + INLINE_BYTES; at < end && difference === 0; at += 4) {
      difference = store[word++]! ^ wordAt(view, at, end);
    }
    return difference === 0;
  }

  function clear(length: number): void {
    slots.fill(0);
    entries = stored = 0;
    if (2 * length + 2 > store.length) store = new Int32Array(2 * length + 2);
  }

  return {
    find,
    countKnown,
    countAt: (entry) => store[entry + 1]!,
    tokenAt: (entry, index) => store[entry + 2 + index]!,
  };
}
