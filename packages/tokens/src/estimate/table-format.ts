// How scripts/fit-estimate.js writes lists of small whole numbers into table.ts.

const FIRST_DIGIT = 35;
/** This digit adds its value to the one that follows. */
const CARRY = 91;

export function packNumbers(numbers: readonly number[]): string {
  const digit = (value: number): string => String.fromCharCode(FIRST_DIGIT + value);
  return numbers.map((n) => digit(CARRY).repeat(Math.floor(n / CARRY)) + digit(n % CARRY)).join("");
}

export function unpackNumbers(packed: string): number[] {
  const numbers: number[] = [];
  for (let at = 0, sum = 0; at < packed.length; at++) {
    const digit = packed.charCodeAt(at) - FIRST_DIGIT;
    sum += digit;
    if (digit === CARRY) continue;
    numbers.push(sum);
    sum = 0;
  }
  return numbers;
}

/** 0, -1, 1, -2, … as 0, 1, 2, 3, … */
export const toUnsigned = (value: number): number => (value << 1) ^ (value >> 31);
export const toSigned = (value: number): number => (value >> 1) ^ -(value & 1);

/**
 * The tokens that each code unit takes by itself. `blocks` has the usual number for each 64 of
 * them, and `singleGaps` the distances between those that are one token.
 */
export function costTable(blocks: readonly number[], singleGaps: readonly number[]): Uint8Array {
  const costs = new Uint8Array(0x10000);
  blocks.forEach((cost, block) => costs.fill(cost, 64 * block, 64 * (block + 1)));
  let code = 0;
  for (const gap of singleGaps) costs[(code += gap)] = 1;
  return costs;
}
