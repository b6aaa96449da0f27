import { sum } from "../numbers.js";

const MOST_TERMS = 24;
const MOST_HITS = 100;
/** Hits this close together, in characters, belong to one passage. */
const NEAR = 300;

export interface Match<T> {
  item: T;
  /** Where in its text the best passage starts. */
  at: number;
  score: number;
}

function patternsIn(query: string): RegExp[] {
  const words =
    query.toLowerCase().match(/[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}_./-]*[\p{L}\p{N}\p{M}])?/gu) ?? [];
  // The whole query is a term too, so that an exact phrase beats its words scattered about.
  const terms = [...new Set([query.trim().toLowerCase(), ...words])]
    .filter(Boolean)
    .slice(0, MOST_TERMS);
  return terms.map((term) => new RegExp(term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi"));
}

function hitsOf(pattern: RegExp, text: string): number[] {
  const hits: number[] = [];
  for (const { index } of text.matchAll(pattern)) if (hits.push(index) === MOST_HITS) break;
  return hits;
}

/** The items that hold words of `query`, best first: rare words, close together. Newer wins a tie. */
export function search<T extends { text: string }>(items: readonly T[], query: string): Match<T>[] {
  const terms = patternsIn(query).map((pattern) => {
    const hits = items.map(({ text }) => hitsOf(pattern, text));
    const holders = sum(hits, ({ length }) => Math.min(1, length));
    return { hits, weight: Math.log(1 + items.length / Math.max(1, holders)) };
  });
  const matches = items.flatMap((item, index) => {
    const found = terms
      .filter(({ hits }) => hits[index]?.length)
      .sort((a, b) => b.weight - a.weight);
    const scoreAt = (at: number): number =>
      sum(found, ({ hits, weight }) =>
        hits[index]?.some((hit) => Math.abs(hit - at) <= NEAR) ? weight : weight / 4,
      );
    const passages = (found[0]?.hits[index] ?? []).map((at) => ({ item, at, score: scoreAt(at) }));
    return passages.sort((a, b) => b.score - a.score).slice(0, 1);
  });
  return matches.reverse().sort((a, b) => b.score - a.score);
}
