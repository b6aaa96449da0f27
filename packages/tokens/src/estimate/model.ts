import * as features from "./features.js";
import { costTable, unpackNumbers, unpackWeights } from "./table-format.js";
import { BLOCK_COSTS, SINGLE_GAPS, WEIGHTS } from "./table.js";

/** Sums of weights lie within plus and minus this. */
const MAX_SUM = 1024;
/** Tokens are added up as whole numbers of this many parts. */
const PARTS = 1024;

/** The expected tokens in a text, given the table from `sharesTable`. */
export type Model = (text: string, shares: Uint16Array) => number;

/** The logistic curve, by sum of weights, with `logOdds` added to each. */
export function sharesTable(logOdds: number): Uint16Array {
  return new Uint16Array(2 * MAX_SUM).map((_, sum) =>
    Math.ceil(PARTS / (1 + Math.exp((MAX_SUM - sum) / features.WEIGHT_UNIT - logOdds))),
  );
}

export function loadModel(): Model {
  const costs = costTable(unpackNumbers(BLOCK_COSTS), unpackNumbers(SINGLE_GAPS));
  const traitsOf = features.traitsTable(costs);
  const weights = unpackWeights(WEIGHTS, features.WEIGHT_COUNT).map(
    (steps, index) => steps * features.stepOf(index),
  );

  /**
   * All that follows from a character and the one before it: its weights (the top 12 bits), their
   * rarity (12), whether it has a gram (1), and the low 7 bits of its traits.
   */
  function describe(before: number, code: number): number {
    const traits = traitsOf[code]!;
    const isAscii = (code - 128) >>> 31;
    const weight =
      weights[features.pairIndex(traitsOf[before]!, traits)]! +
      weights[features.scriptIndex(traits)]! +
      weights[features.wideGramIndex(before, code)]! * (1 - isAscii);
    const rarity = weights[features.rarityIndex(before, code)]! >> 1;
    return (weight << 20) | ((rarity & 0xfff) << 8) | (isAscii << 7) | (traits & 127);
  }

  const asciiPairs = new Int32Array(128 * 128).map((_, pair) => describe(pair >> 7, pair & 127));
  /** At `state << 3 | next kind`: the run's weight (the top 16 bits), and the next state `<< 3`. */
  const runs = new Int32Array(features.RARITIES - features.RUNS).map(
    (_, run) =>
      (weights[features.RUNS + run]! << 16) | (features.nextState(run >> 3, run & 7) << 3),
  );

  return (text, shares) => {
    const length = text.length;
    let code = text.charCodeAt(0);
    let current = describe(features.BEFORE_TEXT, code);
    let run = runs[(features.START_STATE << 3) | features.kindOf(current)]!;
    let window = (features.BEFORE_TEXT << 8) | (code & 255);
    let rarity = 0;
    let total = 0;
    for (let at = 1; at <= length; at++) {
      const nextCode = at < length ? text.charCodeAt(at) : features.AFTER_TEXT;
      const next =
        (code | nextCode) < 128 ? asciiPairs[(code << 7) | nextCode]! : describe(code, nextCode);
      window = (window << 8) | (nextCode & 255);
      run = runs[(run & 0xffff) | features.kindOf(next)]!;
      rarity = (rarity + ((current << 12) >> 20) - (rarity >> features.RARITY_SHIFT)) | 0;
      let felt = rarity >> (features.RARITY_SHIFT - 1);
      if (felt < features.MIN_RARITY) felt = features.MIN_RARITY;
      if (felt > features.MAX_RARITY) felt = features.MAX_RARITY;
      const sum =
        (current >> 20) +
        (run >> 16) +
        (weights[features.gramIndex(window)]! & ((current << 24) >> 31)) +
        (felt & -features.feelsRarity(current));
      total += Math.imul(features.costOf(current), shares[(MAX_SUM + sum) & (2 * MAX_SUM - 1)]!);
      code = nextCode;
      current = next;
    }
    return total / PARTS;
  };
}
