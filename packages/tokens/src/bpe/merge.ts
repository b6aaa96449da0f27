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

/** `Math.min` with no branch: which of two ranks is lower cannot be predicted. */
function lower(a: number, b: number): number {
  const difference = (a - b) | 0;
  return (b + (difference & (difference >> 31))) | 0;
}

/** Sets a leaf of a tree in which each node is the lower of its two children. */
function setLeaf(tree: Int32Array, leaf: number, rank: number): void {
  for (let node = leaf; node > 0; node >>= 1) {
    tree[node] = rank;
    rank = lower(rank, tree[node ^ 1]!);
  }
}

/** Byte-pair encoding: join the neighbours of lowest rank, leftmost first, until none can join. */
export function createMerge(vocabulary: Vocabulary): Merge {
  const { tokenOfByte, tokenOfRank, lengths, findRank, findCharacter } = vocabulary;
  let scratch = new Int32Array(1024);

  return (view, start, end, out, outAt) => {
    const size = end - start;
    const leaves = 1 << (32 - Math.clz32(size - 1));
    if (2 * leaves > scratch.length) scratch = new Int32Array(2 * leaves);
    // A leaf has the rank of the pair that starts at its byte.
    const tree = scratch;

    // `out` has each token at its first byte and at its last, so both neighbours are at hand.
    for (let at = 0; at < size; at++) out[outAt + at] = tokenOfByte[view.getUint8(start + at)]!;
    for (let at = 0, length: number; findCharacter && at < size; at += length) {
      length = characterSize(view.getUint8(start + at));
      const token = length > 1 ? findCharacter(view, start + at, start + at + length) : -1;
      if (token >= 0) out[outAt + at] = out[outAt + at + length - 1] = token;
    }
    tree.fill(NO_RANK, leaves, 2 * leaves);
    for (let at = 0, next: number; (next = at + lengths[out[outAt + at]!]!) < size; at = next) {
      tree[leaves + at] = findRank(out[outAt + at]!, out[outAt + next]!);
    }
    for (let node = leaves - 1; node > 0; node--) {
      tree[node] = lower(tree[2 * node]!, tree[2 * node + 1]!);
    }

    for (let rank = tree[1]!; rank !== NO_RANK; rank = tree[1]!) {
      const token = tokenOfRank ? tokenOfRank[rank]! : rank;
      let leaf = 1;
      while (leaf < leaves) leaf = 2 * leaf + ((rank - tree[2 * leaf]!) >>> 31);
      const at = leaf - leaves;
      const middle = at + lengths[out[outAt + at]!]!;
      const next = middle + lengths[out[outAt + middle]!]!;
      out[outAt + at] = out[outAt + next - 1] = token;
      const withNext = next < size ? findRank(token, out[outAt + next]!) : NO_RANK;
      if (at > 0) {
        const previous = out[outAt + at - 1]!;
        setLeaf(tree, leaf - lengths[previous]!, findRank(previous, token));
      }
      setLeaf(tree, leaves + middle, NO_RANK);
      setLeaf(tree, leaf, withNext);
    }

    let count = 0;
    for (let at = 0; at < size; count++) {
      const token = out[outAt + at]!;
      out[outAt + count] = token;
      at += lengths[token]!;
    }
    return count;
  };
}
