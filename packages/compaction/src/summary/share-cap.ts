import type { Counter } from "@windrow/tokens";
import { fairShare, shrinkToFit } from "../numbers.js";
import { head } from "../text.js";
import { TRUNCATED } from "./render.js";

/** Below this many tokens, what is left of a summary says nothing. */
const LEAST_SHARE = 16;

/** The start of `text` within `cap` tokens, with the marker if it was cut. */
export function cutTo(text: string, cap: number, count: Counter): string {
  const cut = (length: number): string => {
    if (length === text.length) return text;
    return length > 0 ? head(text, length) + TRUNCATED : "";
  };
  return shrinkToFit(cut, count, { allowance: text.length, budget: cap });
}

/** Joins `texts` within `cap` tokens. Each gets a fair share, so the newest are not the ones cut off. */
export function shareCap(texts: readonly string[], cap: number, count: Counter): string {
  const whole = texts.join("\n\n");
  if (count(whole) <= cap) return whole;
  const newest = texts.slice(-Math.max(1, Math.floor(cap / LEAST_SHARE)));
  const sizes = newest.map((text) => count(text));
  const lead = newest.length < texts.length ? [TRUNCATED] : [];
  const join = (allowance: number): string => {
    const share = fairShare(sizes, allowance);
    const cut = newest.map((text) => cutTo(text, share, count));
    return allowance > 0 ? [...lead, ...cut].filter(Boolean).join("\n\n") : "";
  };
  return shrinkToFit(join, count, { allowance: cap, budget: cap });
}
