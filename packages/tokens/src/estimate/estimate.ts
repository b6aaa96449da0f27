import { assertText } from "../errors.js";
import { loadModel, type Model } from "./model.js";

/** `safeCount` raises the odds that a token starts. That adds most where the model is least sure. */
const SAFE_LOG_ODDS = 0.4;
/** It allows this factor for words that look common but are not, such as names. */
const SAFE_FACTOR = 1.09;
/** And it adds this times the square root of the count, since short text errs the most. */
const SAFE_DEVIATIONS = 0.4;
/** The model prices a long run of tabs nearly as it does spaces, but a token holds only about 16. */
const TAB_RUN = "\t".repeat(32);

// Unpacked on first use, so that importing the package costs nothing.
let model: Model | undefined;

function expectedTokens(text: string, curve: "quick" | "safe"): number {
  assertText(text);
  model ??= loadModel([0, SAFE_LOG_ODDS]);
  return model(text, curve === "safe" ? 1 : 0);
}

/** The best estimate of the o200k count that needs no vocabulary. */
export function quickCount(text: string): number {
  const tokens = expectedTokens(text, "quick");
  return text === "" ? 0 : Math.max(1, Math.round(tokens));
}

/** `quickCount` with a margin, so that it is rarely under the o200k count. */
export function safeCount(text: string): number {
  const tokens = expectedTokens(text, "safe") + 1.5 * (text.split(TAB_RUN).length - 1);
  const withMargin = SAFE_FACTOR * tokens + SAFE_DEVIATIONS * Math.sqrt(tokens);
  return text === "" ? 0 : Math.max(1, Math.round(withMargin));
}
