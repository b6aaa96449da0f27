import { assertText } from "./errors.js";

/** Gives the number of tokens in a text. */
export type Counter = (text: string) => number;

/** The margin that `estimateTokens` puts on its base count. */
export const TOKEN_CORRECTION = 1.3;

/** `base(text)` with a flat margin, rounded up. `base` defaults to a token per four characters. */
export function estimateTokens(text: string, base?: Counter): number {
  assertText(text);
  // `texts.map(estimateTokens)` passes an index as `base`.
  const count = typeof base === "function" ? base(text) : Math.ceil(text.length / 4);
  return Math.ceil(count * TOKEN_CORRECTION);
}
