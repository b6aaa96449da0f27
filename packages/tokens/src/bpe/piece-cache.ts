import type { Merge } from "./merge.js";

const SLOT_BITS = 17;
const MAX_ENTRIES = 0.7 * (1 << SLOT_BITS);
const STORE_WORDS = 1 << 20;

// The four words of a slot. Most pieces have at most eight bytes, and are counted from these alone.
const FIRST_WORD = 0;
const SECOND_WORD = 1;
/** The piece's length in bytes, shifted left by 16, plus its number of tokens. 0 in a free slot. */
const SIZES = 2;
/** Where the store has the piece's tokens. Its bytes past the eighth come just before them. */
const TOKENS = 3;

export interface PieceCache {
  /** The slot of `bytes[start..end)`, merged now if it is new. Valid until the next call. */
  find: (bytes: Uint8Array, view: DataView, start: number, end: number) => number;
  countAt: (slot: number) => number;
  tokenAt: (slot: number, index: number) => number;
}

/** Up to four bytes as one number. May read three bytes past `end`. */
function wordAt(view: DataView, at: number, end: number): number {
  const word = view.getInt32(at, true);
  return end - at >= 4 ? word : word & ((1 << (8 * (end - at))) - 1);
}

function mix(hash: number, word: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
}

/** Remembers the tokens of pieces, in a fixed amount of memory: when it is full, it starts again. */
export function createPieceCache(merge: Merge): PieceCache {
  const slots = new Int32Array(4 << SLOT_BITS);
  const store = new Int32Array(STORE_WORDS);
  let entries = 0;
  let stored = 0;

  function find(bytes: Uint8Array, view: DataView, start: number, end: number): number {
    const length = end - start;
    const first = wordAt(view, start, end);
    const second = length > 4 ? wordAt(view, start + 4, end) : 0;
    let hash = mix(mix(length, first), second);
    for (let at = start + 8; at < end; at += 4) hash = mix(hash, wordAt(view, at, end));

    let slot = (hash >>> (32 - SLOT_BITS)) << 2;
    for (; slots[slot + SIZES] !== 0; slot = (slot + 4) & (slots.length - 1)) {
      if (
        slots[slot + FIRST_WORD] === first &&
        slots[slot + SECOND_WORD] === second &&
        slots[slot + SIZES]! >>> 16 === length &&
        (length <= 8 || restMatches(slot, view, start, end))
      ) {
        return slot;
      }
    }

    if (entries >= MAX_ENTRIES || stored + 2 * length > STORE_WORDS) {
      slots.fill(0);
      entries = stored = 0;
      slot = (hash >>> (32 - SLOT_BITS)) << 2;
    }
    slots[slot + FIRST_WORD] = first;
    slots[slot + SECOND_WORD] = second;
    add(slot, bytes, view, start, end);
    return slot;
  }

  function restMatches(slot: number, view: DataView, start: number, end: number): boolean {
    let word = slots[slot + TOKENS]! - ((end - start - 5) >> 2);
    for (let at = start + 8; at < end; at += 4) {
      if (store[word++] !== wordAt(view, at, end)) return false;
    }
    return true;
  }

  function add(slot: number, bytes: Uint8Array, view: DataView, start: number, end: number): void {
    for (let at = start + 8; at < end; at += 4) store[stored++] = wordAt(view, at, end);
    const count = merge(bytes, start, end, store, stored);
    slots[slot + SIZES] = ((end - start) << 16) | count;
    slots[slot + TOKENS] = stored;
    stored += count;
    entries++;
  }

  return {
    find,
    countAt: (slot) => slots[slot + SIZES]! & 0xffff,
    tokenAt: (slot, index) => store[slots[slot + TOKENS]! + index]!,
  };
}
