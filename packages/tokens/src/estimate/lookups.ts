// The weights, laid out so that the counter needs few reads for each character.
import * as features from "./features.js";
import { costTable, unpackNumbers, unpackWeights } from "./table-format.js";
import { BLOCK_COSTS, SINGLE_GAPS, WEIGHTS } from "./table.js";

/** Tokens are added up as whole numbers of this many parts. */
export const PARTS = 1024;

/** The entries of `pairs`, `wides` and `widePairs` come from `pack`, and can be added together. */
export interface Lookups {
  weights: Int16Array;
  /** By pair of symbols. The flags are whether it feels rarity (bit 3) and the later one's kind. */
  pairs: Int32Array;
  /** By code unit beyond ASCII. The flags are its symbol. */
  wides: Int32Array;
  widePairs: Int32Array;
  /** At `state << 3 | kind`: the next state `<< 3`, under its weight `<< 16`. */
  runs: Int32Array;
  shares: Uint16Array;
}

/** A rarity (the top 10 bits), flags (9), and a part of an index to `shares` (13). */
function pack(rarity: number, flags: number, weight: number): number {
  return (rarity << 22) + (flags << 13) + weight;
}

/** The parts of a token, at `curve << 13 | cost << 10 | MAX_SUM + sum`. */
function sharesTable(logOdds: readonly number[]): Uint16Array {
  const shares = new Uint16Array(logOdds.length << 13);
  logOdds.forEach((shift, curve) => {
    for (let sum = 0; sum < 2 * features.MAX_SUM; sum++) {
      const odds = Math.exp((sum - features.MAX_SUM) / features.WEIGHT_UNIT + shift);
      const parts = Math.ceil((PARTS * odds) / (1 + odds));
      for (let cost = 1; cost <= 4; cost++)
        shares[(curve << 13) | (cost << 10) | sum] = cost * parts;
    }
  });
  return shares;
}

export function loadLookups(logOdds: readonly number[]): Lookups {
  const weights = unpackWeights(WEIGHTS, features.WEIGHT_COUNT, features.stepOf);

  const pairs = new Int32Array(features.SYMBOLS << 8);
  for (let symbol = 0; symbol < features.SYMBOLS; symbol++) {
    const kind = features.kindOf(symbol);
    const flags = kind | (features.feelsRarity(kind) ? 8 : 0);
    const start = features.MAX_SUM + (symbol < 128 ? 1024 : 0);
    for (let pair = symbol; pair < pairs.length; pair += 256) {
      const weight = start + weights[features.pairIndex(pair)]!;
      pairs[pair] = pack(weights[features.rarityIndex(pair)]!, flags, weight);
    }
  }

  const costs = costTable(unpackNumbers(BLOCK_COSTS), unpackNumbers(SINGLE_GAPS));
  const wides = new Int32Array(0x10000);
  features.forEachWide(costs, (unit, symbol, script) => {
    const cost = costs[unit]!;
    wides[unit] = pack(0, symbol, 1024 * cost + weights[features.scriptIndex(script, cost)]!);
  });

  const widePairs = new Int32Array(features.WIDE_PAIRS).map((_, at) =>
    pack(weights[features.WIDE_RARITIES + at]!, 0, weights[features.WIDE_GRAMS + at]!),
  );

  const runs = new Int32Array(8 * features.STATES).map((_, run) => {
    const state = features.nextState(run >> 3, run & 7);
    return (weights[features.RUNS + state]! << 16) | (state << 3);
  });

  return { weights, pairs, wides, widePairs, runs, shares: sharesTable(logOdds) };
}
