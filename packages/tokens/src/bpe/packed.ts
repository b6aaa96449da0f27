// The vocabularies that ship with the package, as scripts/generate-tables.js writes them. Each token
// has six characters: its two parents, as three digits of base 64 each, counted from "0".
import { copyBytes } from "./decoder.js";
import { createMergeTable } from "./merge-table.js";
import type { Spellings, Vocabulary } from "./vocabulary.js";

/** Tokens below this are single bytes, whose first parent is their value. */
const BYTE_TOKENS = 256;

/** Token t is its parents 2t and 2t + 1, joined. */
function readParent(packed: string, index: number): number {
  return (
    ((packed.charCodeAt(3 * index) - 48) << 12) |
    ((packed.charCodeAt(3 * index + 1) - 48) << 6) |
    (packed.charCodeAt(3 * index + 2) - 48)
  );
}

export function loadVocabulary(packed: string): Vocabulary {
  const size = packed.length / 6;
  const lengths = new Uint16Array(size).fill(1, 0, BYTE_TOKENS);
  const tokenOfByte = new Int32Array(BYTE_TOKENS);
  const { findRank, addMerge } = createMergeTable(size);
  const vocabulary = { findRank, lengths, tokenOfByte };

  for (let token = 0; token < BYTE_TOKENS; token++) {
    tokenOfByte[readParent(packed, 2 * token)] = token;
  }
  for (let token = BYTE_TOKENS; token < size; token++) {
    const left = readParent(packed, 2 * token);
    const right = readParent(packed, 2 * token + 1);
    lengths[token] = lengths[left]! + lengths[right]!;
    addMerge(left, right, token);
  }
  return vocabulary;
}

/** Spells out every token, which counting and encoding never need. */
export function spellTokens(packed: string, { lengths }: Vocabulary): Spellings {
  let size = 0;
  for (let token = 0; token < lengths.length; token++) size += lengths[token]!;
  const bytes = new DataView(new ArrayBuffer(size + 8));
  const starts = new Int32Array(lengths.length);
  for (let token = 0, at = 0; token < lengths.length; at += lengths[token++]!) {
    const left = readParent(packed, 2 * token);
    const right = readParent(packed, 2 * token + 1);
    starts[token] = at;
    if (token < BYTE_TOKENS) {
      bytes.setUint8(at, left);
    } else {
      copyBytes(bytes, starts[left]!, lengths[left]!, bytes, at);
      copyBytes(bytes, starts[right]!, lengths[right]!, bytes, at + lengths[left]!);
    }
  }
  return { bytes, starts, lengths };
}
