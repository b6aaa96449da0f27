/** Greater than every rank, so that a pair that does not merge is never the lowest. */
export const NO_RANK = 0x3fffff;

export interface MergeTable {
  /** The rank of the merge that joins two tokens, or NO_RANK. */
  findRank: (left: number, right: number) => number;
  /** Makes the merge of this rank known. Ranks start at 1. */
  addMerge: (rank: number) => void;
}

function hashPair(left: number, right: number): number {
  return Math.imul(Math.imul(left, 0x2c1b3c6d) ^ right, 0x9e3779b1);
}

/** The merge of rank r joins `parents[2r]` and `parents[2r + 1]`. */
export function createMergeTable(parents: Int32Array): MergeTable {
  const rankBits = 32 - Math.clz32(parents.length >> 1);
  const shift = 31 - rankBits;
  // A slot holds a rank under spare bits of its hash, so that a miss seldom has to read `parents`.
  const slots = new Int32Array(2 << rankBits);
  const mask = slots.length - 1;

  return {
    findRank(left, right) {
      const hash = hashPair(left, right);
      for (let slot = hash >>> shift; ; slot = (slot + 1) & mask) {
        const entry = slots[slot]!;
        if (entry === 0) return NO_RANK;
        const rank = entry ^ (hash << rankBits);
        if (rank >>> rankBits !== 0) continue;
        if (parents[2 * rank] === left && parents[2 * rank + 1] === right) return rank;
      }
    },
    addMerge(rank) {
      const hash = hashPair(parents[2 * rank]!, parents[2 * rank + 1]!);
      let slot = hash >>> shift;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = (hash << rankBits) | rank;
    },
  };
}
