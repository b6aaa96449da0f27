// The vocabulary of a tokenizer.json as bytes, in a few flat arrays.
import type { FindToken, Spellings } from "../bpe/vocabulary.js";

/** Writes the bytes of a token as the file spells it, and gives their end, or -1 if it has none. */
export type Spell = (token: string, bytes: Uint8Array, at: number) => number;

/** ByteLevel spells a printable byte as itself, and the others as U+0100 and on, in order. */
const BYTE_OF_CHARACTER = new Int16Array(0x144).fill(-1);
for (let byte = 0, spare = 0x100; byte < 256; byte++) {
  const isPrintable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  BYTE_OF_CHARACTER[isPrintable ? byte : spare++] = byte;
}

export const spellByteLevel: Spell = (token, bytes, at) => {
  for (let index = 0; index < token.length; index++) {
    const byte = BYTE_OF_CHARACTER[token.charCodeAt(index)] ?? -1;
    if (byte < 0) return -1;
    bytes[at++] = byte;
  }
  return at;
};

/** For a million short strings, this is several times as fast as TextEncoder. */
export const spellUtf8: Spell = (token, bytes, at) => {
  for (let index = 0; index < token.length; index++) {
    const code = token.codePointAt(index)!;
    const more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    bytes[at++] = more === 0 ? code : (0xff80 >> more) | (code >> (6 * more));
    for (let left = more - 1; left >= 0; left--) bytes[at++] = 0x80 | ((code >> (6 * left)) & 63);
    if (more === 3) index++;
  }
  return at;
};

function hashBytes(view: DataView, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ view.getUint8(at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x9e3779b1);
}

/** Finds the tokens that `ids` lists by their bytes. Later changes to `spellings` must keep those. */
export function indexTokens({ bytes, starts, lengths }: Spellings, ids: number[]): FindToken {
  const idBits = 32 - Math.clz32(lengths.length);
  const shift = 31 - idBits;
  // A slot holds an id plus one, under spare bits of its hash.
  const slots = new Int32Array(2 << idBits);
  const mask = slots.length - 1;
  let longest = 0;
  for (const id of ids) {
    const hash = hashBytes(bytes, starts[id]!, starts[id]! + lengths[id]!);
    let slot = hash >>> shift;
    while (slots[slot] !== 0) slot = (slot + 1) & mask;
    slots[slot] = (hash << idBits) | (id + 1);
    longest = Math.max(longest, lengths[id]!);
  }

  return (view, start, end) => {
    if (end - start > longest) return -1;
    const hash = hashBytes(view, start, end);
    for (let slot = hash >>> shift; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const entry = slots[slot]! ^ (hash << idBits);
      if (entry >>> idBits !== 0 || lengths[entry - 1] !== end - start) continue;
      const offset = starts[entry - 1]! - start;
      let at = start;
      while (at < end && view.getUint8(at) === bytes.getUint8(offset + at)) at++;
      if (at === end) return entry - 1;
    }
    return -1;
  };
}
