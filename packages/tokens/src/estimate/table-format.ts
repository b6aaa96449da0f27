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

/** Most weights are zero, so each number holds a weight and a run of fewer than this many zeros. */
const ZERO_RUN = 8;

export function packWeights(weights: readonly number[]): string {
  const numbers: number[] = [];
  let zeros = 0;
  for (const weight of weights) {
    if (weight === 0 && ++zeros < ZERO_RUN) continue;
    // 0, -1, 1, -2, … become 0, 1, 2, 3, …
    numbers.push(((weight << 1) ^ (weight >> 31)) * ZERO_RUN + (zeros % ZERO_RUN));
    zeros = 0;
  }
  return packNumbers(numbers);
}

export function unpackWeights(
  packed: string,
  count: number,
  stepOf: (index: number) => number,
): Int16Array {
  const weights = new Int16Array(count);
  let at = 0;
  for (const number of unpackNumbers(packed)) {
    const folded = Math.floor(number / ZERO_RUN);
    at += number === 0 ? ZERO_RUN - 1 : number % ZERO_RUN;
    weights[at] = ((folded >> 1) ^ -(folded & 1)) * stepOf(at);
    at++;
  }
  return weights;
}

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
