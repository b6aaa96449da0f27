import type { Counter } from "./counter.js";
import { assertText, invalidArgument } from "./errors.js";
import { safeCount } from "./estimate/estimate.js";

export interface TruncateOptions {
  /** Default: `safeCount`. */
  count?: Counter | undefined;
  /** Which end survives. Default: "head". */
  keep?: "head" | "tail" | "both" | undefined;
  /**
   * Stands where text was removed and counts towards the budget; left out if it does not fit.
   * Default: "…" between both ends, and otherwise none.
   */
  marker?: string | undefined;
}

/** How far from a cut we look for the rest of a character that has several code points. */
const CLUSTER_REACH = 128;
/** More than the longest token. A text can have fewer tokens than its own start, by a token's reach. */
const TOKEN_REACH = 256;

/**
 * As much of `text` as fits in `maxTokens`, cut between characters. Text that fits comes back as
 * it is. Only text near the size of the budget is ever counted, however long `text` is.
 */
export function truncate(text: string, maxTokens: number, options: TruncateOptions = {}): string {
  const { count = safeCount, keep = "head", marker = keep === "both" ? "…" : "" } = options;
  assertText(text);
  if (typeof maxTokens !== "number" || Number.isNaN(maxTokens)) {
    throw invalidArgument("maxTokens", "a number", maxTokens);
  }
  if (!["head", "tail", "both"].includes(keep)) {
    throw invalidArgument("keep", '"head", "tail" or "both"', keep);
  }

  const joint = count(marker) <= maxTokens ? marker : "";
  const cutTo = (length: number): string => {
    const head = keep === "head" ? length : keep === "tail" ? 0 : Math.ceil(length / 2);
    const [headEnd] = characterAround(text, head);
    const [, tailStart] = characterAround(text, text.length - (length - head));
    return text.slice(0, headEnd) + joint + text.slice(tailStart);
  };
  const fits = (length: number): boolean => count(cutTo(length)) <= maxTokens;

  let low = 0;
  let high = Math.max(1, Math.ceil(4 * maxTokens));
  while (high < text.length && fits(high)) [low, high] = [high, 2 * high];
  if (text.length <= 2 * high + TOKEN_REACH && count(text) <= maxTokens) return text;

  // Counts do not always grow with length, so `low` only ever takes a length that was seen to fit.
  high = Math.min(high, text.length);
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle;
  }
  // A whole word is often fewer tokens than its first letters.
  const rest = keep === "head" ? /^\p{L}+/u.exec(text.slice(low, low + TOKEN_REACH)) : null;
  return cutTo(rest && fits(low + rest[0].length) ? low + rest[0].length : low);
}

let segmenter: Intl.Segmenter | undefined;

/** The start and end of the character, as a reader sees it, that a cut at `at` would split. */
function characterAround(text: string, at: number): [number, number] {
  if (at <= 0 || at >= text.length) return [at, at];
  const before = text.charCodeAt(at - 1);
  // Below the first combining mark, only CR LF belongs together.
  if (before < 0x300 && before !== 0x0d && text.charCodeAt(at) < 0x300) return [at, at];

  const from = codePointStart(text, Math.max(0, at - CLUSTER_REACH));
  const nearby = text.slice(from, codePointStart(text, at + CLUSTER_REACH));
  segmenter ??= new Intl.Segmenter();
  const { index, segment } = segmenter.segment(nearby).containing(at - from)!;
  const start = from + index;
  return start === at ? [at, at] : [start, start + segment.length];
}

function codePointStart(text: string, at: number): number {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}
