import { TokensError } from "../errors.js";
import { NO_RANK } from "./merge-table.js";
import { characterSize } from "./utf8.js";
import type { Vocabulary } from "./vocabulary.js";

/** Writes the tokens of the bytes from `start` to `end` to `out` at `outAt`, and gives their number. */
export type Merge = (
  view: DataView,
  start: number,
  end: number,
  out: Int32Array,
  outAt: number,
) => number;

/** A part of the work on a piece of `size` bytes, whose tree has this many `leaves`. */
type Stage = (size: number, leaves: number, view: DataView, start: number) => void;

/** The most bytes that are merged at once. Real vocabularies need about a thousand. */
const MAX_MERGED = 1 << 16;
/** Indexes are masked with these, which spares V8 its own check of each. */
const PLACES = MAX_MERGED - 1;
const NODES = 2 * MAX_MERGED - 1;

/** A pair's key is its rank above this many bits of its place, so the lowest key merges first. */
const KEY_BITS = 9;
const NO_KEY = NO_RANK << KEY_BITS;

// Merges never overlap in time, so all vocabularies share these. Only the part in use takes memory.
/** Each token so far, at its first place. */
const TOKENS = new Int32Array(MAX_MERGED);
/** A token's first place names its last, and its last names its first. */
const LINKS = new Int32Array(MAX_MERGED);
/** A leaf has the key of the pair that starts at its place, and a node the lower of its children. */
const TREE = new Int32Array(2 * MAX_MERGED);

/** Byte-pair encoding: join the neighbours of lowest rank, leftmost first, until none can join. */
export function createMerge(vocabulary: Vocabulary): Merge {
  const { tokenOfByte, tokenOfRank, findRank, findCharacter } = vocabulary;
  const [tokens, links, tree] = [TOKENS, LINKS, TREE];

  const keyOfBytes = new Int32Array(1 << 16);
  for (let pair = 0; pair < keyOfBytes.length; pair++) {
    keyOfBytes[pair] = findRank(tokenOfByte[pair >> 8]!, tokenOfByte[pair & 255]!) << KEY_BITS;
  }

  /** How many low bits of a place its key has no room for. Only a very long piece has any. */
  const coarseness = (leaves: number): number => Math.max(0, 31 - KEY_BITS - Math.clz32(leaves));

  /** `Math.min` with no branch: which of two keys is lower cannot be predicted. */
  const lower = (a: number, b: number): number => {
    const difference = (a - b) | 0;
    return (b + (difference & (difference >> 31))) | 0;
  };

  const setLeaf = (leaf: number, key: number): void => {
    for (let node = leaf & NODES; node > 0; node >>= 1) {
      tree[node & NODES] = key;
      key = lower(key, tree[(node ^ 1) & NODES]!);
    }
  };

  const readBytes: Stage = (size, leaves, view, start) => {
    const coarse = coarseness(leaves);
    for (let at = 0; at < size; at++) {
      const pair = view.getUint16((start + at) | 0);
      tokens[at & PLACES] = tokenOfByte[pair >> 8]!;
      links[at & PLACES] = at;
      tree[(leaves + at) & NODES] = keyOfBytes[pair]! | (at >> coarse);
    }
    for (let at = size - 1; at < leaves; at++) tree[(leaves + at) & NODES] = NO_KEY;
  };

  /** Puts whole characters in place of their bytes, and gives the pairs beside them their keys. */
  const joinCharacters: Stage = (size, leaves, view, start) => {
    const coarse = coarseness(leaves);
    for (let at = 0, previous = 0, afterCharacter = false; at < size; at = links[at]! + 1) {
      const byte = view.getUint8(start + at);
      const token = byte >= 0xc0 ? findCharacter!(view, start + at) : -1;
      if (token >= 0) {
        const last = at + characterSize(byte) - 1;
        tokens[at] = token;
        links[at] = last;
        links[last] = at;
      }
      if (at > 0 && (token >= 0 || afterCharacter)) {
        const rank = findRank(tokens[previous]!, tokens[at]!);
        tree[leaves + previous] = (rank << KEY_BITS) | (previous >> coarse);
      }
      previous = at;
      afterCharacter = token >= 0;
    }
  };

  const buildTree: Stage = (_, leaves) => {
    for (let node = leaves - 1; node > 0; node--) {
      tree[node & NODES] = lower(tree[(node << 1) & NODES]!, tree[((node << 1) | 1) & NODES]!);
    }
  };

  const joinPairs: Stage = (size, leaves) => {
    const coarse = coarseness(leaves);
    for (let key = tree[1]!; key < NO_KEY; key = tree[1]!) {
      const token = tokenOfRank ? tokenOfRank[key >> KEY_BITS]! : key >> KEY_BITS;
      let at = ((key & ((1 << KEY_BITS) - 1)) << coarse) & PLACES;
      while (coarse > 0 && tree[leaves + at] !== key) at = (at + 1) & PLACES;
      const middle = (links[at]! + 1) & PLACES;
      const last = links[middle]! & PLACES;
      const previous = links[(at - 1) & PLACES]! & PLACES;
      tokens[at] = token;
      links[at] = last;
      links[last] = at;
      const after = last + 1 < size ? findRank(token, tokens[(last + 1) & PLACES]!) : NO_RANK;
      if (at > 0) {
        const before = findRank(tokens[previous]!, token);
        setLeaf(leaves + previous, (before << KEY_BITS) | (previous >> coarse));
      }
      setLeaf(leaves + middle, NO_KEY);
      setLeaf(leaves + at, (after << KEY_BITS) | (at >> coarse));
    }
  };

  // Called from a list, each stage is compiled by itself. As one function they would take V8 several
  // times as long, and a first count would run slowly until then.
  const stages = [readBytes, ...(findCharacter ? [joinCharacters] : []), buildTree, joinPairs];

  return (view, start, end, out, outAt) => {
    const size = (end - start) | 0;
    if (size > MAX_MERGED) {
      throw new TokensError("unsupported_tokenizer", "The vocabulary's merges reach too far.");
    }
    const leaves = 1 << (32 - Math.clz32(size - 1));
    for (let at = 0; at < stages.length; at++) stages[at]!(size, leaves, view, start);

    let count = 0;
    for (let at = 0; at < size; at = links[at & PLACES]! + 1) {
      out[outAt + count++] = tokens[at & PLACES]!;
    }
    return count;
  };
}
