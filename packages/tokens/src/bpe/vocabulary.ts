/** Greater than every token, so that a pair that does not merge never has the lowest rank. */
export const NO_TOKEN = 0x3ffff;

/** Tokens below this are single bytes. Every other is two earlier tokens, joined. */
export const BYTE_TOKENS = 256;

export interface Vocabulary {
  /** Token t is `parents[2t]` then `parents[2t + 1]`. For a single byte, the first is its value. */
  parents: Int32Array;
  /** Each token's length in bytes. */
  lengths: Uint8Array;
  tokenOfByte: Uint8Array;
  /** What two single-byte tokens merge into, at `left << 8 | right`. */
  bytePairs: Int32Array;
  /** What any two tokens merge into, or NO_TOKEN. A token is also its own rank. */
  merged: (left: number, right: number) => number;
}

const SLOT_BITS = 19;
const SLOT_MASK = (1 << SLOT_BITS) - 1;
const TOKEN_BITS = 18;

function hashPair(left: number, right: number): number {
  return Math.imul(Math.imul(left, 0x2c1b3c6d) ^ right, 0x9e3779b1);
}

/** `packed` has six characters a token: each parent as three digits of base 64, counted from "0". */
export function loadVocabulary(packed: string): Vocabulary {
  const size = packed.length / 6;
  const parents = new Int32Array(2 * size);
  const lengths = new Uint8Array(size).fill(1, 0, BYTE_TOKENS);
  const tokenOfByte = new Uint8Array(BYTE_TOKENS);
  const bytePairs = new Int32Array(BYTE_TOKENS * BYTE_TOKENS).fill(NO_TOKEN);
  // A slot holds a token under spare bits of its hash, so that a miss seldom has to read `parents`.
  const slots = new Int32Array(1 << SLOT_BITS);

  unpack(packed, parents);
  for (let token = 0; token < BYTE_TOKENS; token++) tokenOfByte[parents[2 * token]!] = token;
  for (let token = BYTE_TOKENS; token < size; token++) {
    const left = parents[2 * token]!;
    const right = parents[2 * token + 1]!;
    lengths[token] = lengths[left]! + lengths[right]!;
    if ((left | right) < BYTE_TOKENS) bytePairs[(left << 8) | right] = token;
    const hash = hashPair(left, right);
    let slot = hash >>> (32 - SLOT_BITS);
    while (slots[slot] !== 0) slot = (slot + 1) & SLOT_MASK;
    slots[slot] = (hash << TOKEN_BITS) | token;
  }

  function merged(left: number, right: number): number {
    const hash = hashPair(left, right);
    for (let slot = hash >>> (32 - SLOT_BITS); ; slot = (slot + 1) & SLOT_MASK) {
      const entry = slots[slot]!;
      if (entry === 0) return NO_TOKEN;
      const token = entry ^ (hash << TOKEN_BITS);
      if (token >>> TOKEN_BITS !== 0) continue;
      if (parents[2 * token] === left && parents[2 * token + 1] === right) return token;
    }
  }

  return { parents, lengths, tokenOfByte, bytePairs, merged };
}

function unpack(packed: string, parents: Int32Array): void {
  for (let index = 0, at = 0; index < parents.length; index++, at += 3) {
    parents[index] =
      ((packed.charCodeAt(at) - 48) << 12) |
      ((packed.charCodeAt(at + 1) - 48) << 6) |
      (packed.charCodeAt(at + 2) - 48);
  }
}
