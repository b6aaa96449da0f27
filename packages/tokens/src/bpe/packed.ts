// The vocabularies that ship with the package, as scripts/generate-tables.js writes them.
import { copyBytes } from "./decoder.js";
import { createMergeTable } from "./merge-table.js";
import type { Spellings, Vocabulary } from "./vocabulary.js";

/** Tokens below this are single bytes. Every other is two earlier tokens, joined. */
const BYTE_TOKENS = 256;

export interface PackedVocabulary extends Vocabulary {
  /** Token t is `parents[2t]` then `parents[2t + 1]`. For a single byte, the first is its value. */
  parents: Int32Array;
}

/** `packed` has six characters a token: each parent as three digits of base 64, counted from "0". */
export function loadVocabulary(packed: string): PackedVocabulary {
  const size = packed.length / 6;
  const parents = new Int32Array(2 * size);
  const lengths = new Uint16Array(size).fill(1, 0, BYTE_TOKENS);
  const tokenOfByte = new Int32Array(BYTE_TOKENS);
  const table = createMergeTable(parents);

  unpack(packed, parents);
  for (let token = 0; token < BYTE_TOKENS; token++) tokenOfByte[parents[2 * token]!] = token;
  for (let token = BYTE_TOKENS; token < size; token++) {
    lengths[token] = lengths[parents[2 * token]!]! + lengths[parents[2 * token + 1]!]!;
    table.addMerge(token);
  }
  return { ...table, parents, lengths, tokenOfByte };
}

function unpack(packed: string, parents: Int32Array): void {
  for (let index = 0, at = 0; index < parents.length; index++, at += 3) {
    parents[index] =
      ((packed.charCodeAt(at) - 48) << 12) |
      ((packed.charCodeAt(at + 1) - 48) << 6) |
      (packed.charCodeAt(at + 2) - 48);
  }
}

/** Spells out every token, which counting and encoding never need. */
export function spellTokens({ parents, lengths }: PackedVocabulary): Spellings {
  let size = 0;
  for (let token = 0; token < lengths.length; token++) size += lengths[token]!;
  const bytes = new DataView(new ArrayBuffer(size + 8));
  const starts = new Int32Array(lengths.length);
  for (let token = 0, at = 0; token < lengths.length; at += lengths[token++]!) {
    const left = parents[2 * token]!;
    const right = parents[2 * token + 1]!;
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
