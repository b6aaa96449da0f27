import { assertText } from "../errors.js";
import {
  AFTER_TEXT,
  BEFORE_TEXT,
  contextIndex,
  costOf,
  feelsRarity,
  gramIndex,
  RARITY_SHIFT,
  rarityIndex,
  MAX_RARITY,
  MIN_RARITY,
  pairIndex,
  runIndex,
  RUNS,
  SCRIPT_REACH,
  scriptOf,
  START_STATE,
  kindOf,
  stepOf,
  traitsTable,
  transitionTable,
  WEIGHT_COUNT,
  WEIGHT_UNIT,
} from "./features.js";
import { costTable, unpackNumbers, unpackWeights } from "./table-format.js";
import { BLOCK_COSTS, SINGLE_GAPS, WEIGHTS } from "./table.js";

/** Sums of weights lie within plus and minus this. */
const MAX_SUM = 1024;
/** Shares of a token are whole numbers of this many parts. */
const PARTS = 1024;

/** `safeCount` raises the odds that a token starts. That adds most where the model is least sure. */
const SAFE_LOG_ODDS = 0.4;
/** It then adds this times the square root of the count, as short text errs the most. */
const SAFE_DEVIATIONS = 0.4;
/** And it allows for words that look common but are not, such as names. */
const SAFE_FACTOR = 1.09;

function createModel(logOdds: number): (text: string) => number {
  const traitsOf = traitsTable(costTable(unpackNumbers(BLOCK_COSTS), unpackNumbers(SINGLE_GAPS)));
  const transitions = transitionTable();
  const weights = unpackWeights(WEIGHTS, WEIGHT_COUNT).map((steps, at) => steps * stepOf(at));
  const shares = new Uint16Array(2 * MAX_SUM).map((_, sum) =>
    Math.ceil(PARTS / (1 + Math.exp((MAX_SUM - sum) / WEIGHT_UNIT - logOdds))),
  );

  return (text) => {
    let total = 0;
    let before = BEFORE_TEXT.charCodeAt(0);
    let traitsBefore = traitsOf[before]!;
    let code = text.charCodeAt(0);
    let traits = traitsOf[code]!;
    let state = transitions[(START_STATE << 3) | kindOf(traits)]!;
    let rarity = 0;
    let script = 0;
    let scriptEnd = 0;
    for (let at = 1; at <= text.length; at++) {
      const next = at < text.length ? text.charCodeAt(at) : AFTER_TEXT.charCodeAt(0);
      const nextTraits = traitsOf[next]!;
      if (code >= 128) {
        script = scriptOf(traits);
        scriptEnd = at + SCRIPT_REACH;
      } else if (at === scriptEnd) script = 0;
      const run = runIndex(state, nextTraits);
      rarity += weights[rarityIndex(before, code)]! - (rarity >> RARITY_SHIFT);
      const sum =
        feelsRarity(traits) * Math.min(Math.max(rarity >> RARITY_SHIFT, MIN_RARITY), MAX_RARITY) +
        weights[gramIndex(before, code, next)]! +
        weights[pairIndex(traitsBefore, traits)]! +
        weights[run]! +
        weights[contextIndex(traits, script)]!;
      total += costOf(traits) * shares[MAX_SUM + sum]!;
      state = transitions[run - RUNS]!;
      before = code;
      traitsBefore = traits;
      code = next;
      traits = nextTraits;
    }
    return total / PARTS;
  };
}

let quick: ((text: string) => number) | undefined;
let safe: typeof quick;

/** The best estimate of the o200k count that needs no vocabulary. */
export function quickCount(text: string): number {
  assertText(text);
  return text === "" ? 0 : Math.max(1, Math.round((quick ??= createModel(0))(text)));
}

/** `quickCount` with a margin, so that it is rarely under the o200k count. */
export function safeCount(text: string): number {
  assertText(text);
  if (text === "") return 0;
  const tokens = (safe ??= createModel(SAFE_LOG_ODDS))(text);
  return Math.max(1, Math.round(SAFE_FACTOR * tokens + SAFE_DEVIATIONS * Math.sqrt(tokens)));
}
