import type { Counter } from "./counter.js";
import { invalidArgument } from "./errors.js";
import { safeCount } from "./estimate/estimate.js";
import { createKindSum, type KindSum } from "./families/kinds.js";
import { findFamilies, type Family } from "./families/names.js";
import { WEIGHTS } from "./families/table.js";

/** Newer Claude models were reported at about 1.35 times `safeCount`. The rest is a margin. */
const CLAUDE_FACTOR = 1.47;
/** Some scripts have a weight below zero. They never take the estimate under this share. */
const LEAST_SHARE = 0.7;

let kindSum: KindSum | undefined;

function fitted([factor, ...rest]: number[]): Counter {
  const weights = Int16Array.from(rest);
  return (text) => {
    const base = safeCount(text);
    kindSum ??= createKindSum();
    const tokens = (factor! * base + kindSum(text, weights)) / 1000;
    return Math.ceil(Math.max(tokens, LEAST_SHARE * base));
  };
}

function createCounter(family: Family): Counter {
  if (family === "o200k") return safeCount;
  if (family === "claude") return (text) => Math.ceil(CLAUDE_FACTOR * safeCount(text));
  return fitted(WEIGHTS[family]);
}

// Callers key their caches by the counter, so the same families always give the same function.
const counters = new Map<string, Counter>();

/**
 * An estimate that is rarely under the count of the model with this name, in any host's spelling.
 * Where the name shows no family, it gives `fallback`.
 */
export function safeCounter(model: string, fallback: Counter = safeCount): Counter {
  if (typeof model !== "string") throw invalidArgument("model", "a string", model);
  const families = findFamilies(model);
  if (families.length === 0) return fallback;
  const key = families.join();
  if (!counters.has(key)) {
    const all = families.map(createCounter);
    const highest: Counter = (text) => Math.max(...all.map((count) => count(text)));
    counters.set(key, all.length === 1 ? all[0]! : highest);
  }
  return counters.get(key)!;
}
