/** Greater than every rank, so that a pair that does not merge is never the lowest. */
export const NO_RANK = 0x3fffff;

export interface MergeTable {
  /** The rank of the merge that joins two tokens, or NO_RANK. */
  findRank: (left: number, right: number) => number;
  /** Ranks start at 1. Of two merges of the same pair, the one that was added first counts. */
  addMerge: (left: number, right: number, rank: number) => void;
}

/**
 * A slot is two words, so that a look-up reads one place in memory. They hold the left token
 * (21 bits), the right one (21) and the rank (22).
 */
export function createMergeTable(merges: number): MergeTable {
  const bits = 33 - Math.clz32(merges | 1);
  // Written at once, because a page that is read first costs the system twice the work.
  const slots = new Int32Array(2 << bits).fill(0);
  const mask = slots.length - 1;
  const slotOf = (left: number, right: number): number =>
    (Math.imul(Math.imul(left, 0x2c1b3c6d) ^ right, 0x9e3779b1) >>> (32 - bits)) << 1;

  return {
    findRank(left, right) {
      const first = (left << 11) | (right >> 10);
      for (let slot = slotOf(left, right); ; slot = (slot + 2) & mask) {
        const second = slots[slot | 1]!;
        if (second === 0) return NO_RANK;
        const rank = second ^ (right << 22);
        if (((slots[slot]! ^ first) | (rank >> 22)) === 0) return rank;
      }
    },
    addMerge(left, right, rank) {
      let slot = slotOf(left, right);
      const first = (left << 11) | (right >> 10);
      for (; slots[slot | 1] !== 0; slot = (slot + 2) & mask) {
        if (((slots[slot]! ^ first) | ((slots[slot | 1]! ^ (right << 22)) >> 22)) === 0) return;
      }
      slots[slot] = first;
      slots[slot | 1] = (right << 22) | rank;
    },
  };
}
