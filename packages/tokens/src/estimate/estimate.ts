import { assertText } from "../errors.js";
import { loadModel, sharesTable, type Model } from "./model.js";

/** `safeCount` raises the odds that a token starts. That adds most where the model is least sure. */
const SAFE_LOG_ODDS = 0.4;
/** It allows this factor for words that look common but are not, such as names. */
const SAFE_FACTOR = 1.09;
/** And it adds this times the square root of the count, since short text errs the most. */
const SAFE_DEVIATIONS = 0.4;

// Unpacked on first use, so that importing the package costs nothing.
let model: Model | undefined;
let quickShares: Uint16Array | undefined;
let safeShares: Uint16Array | undefined;

/** The best estimate of the o200k count that needs no vocabulary. */
export function quickCount(text: string): number {
  assertText(text);
  if (text === "") return 0;
  const tokens = (model ??= loadModel())(text, (quickShares ??= sharesTable(0)));
  return Math.max(1, Math.round(tokens));
}

/** `quickCount` with a margin, so that it is rarely under the o200k count. */
export function safeCount(text: string): number {
  assertText(text);
  if (text === "") return 0;
  const tokens = (model ??= loadModel())(text, (safeShares ??= sharesTable(SAFE_LOG_ODDS)));
  return Math.max(1, Math.round(SAFE_FACTOR * tokens + SAFE_DEVIATIONS * Math.sqrt(tokens)));
}
