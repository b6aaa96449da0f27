import { sum } from "../numbers.js";
import { isCommonTerm } from "./common-words.js";
import type { Item } from "./items.js";
import type { Span } from "./quote.js";
import type { IndexedPassage, RecallIndex } from "./recall-index.js";
import { toTerms } from "./terms.js";

/** BM25's usual constants: how soon repeats stop counting, and how much length counts against. */
const [K1, B] = [1.2, 0.75];
const COMMON_TERM_WEIGHT = 0.2;
/** What the user said cannot be fetched again. */
const USER_WEIGHT = 1.3;
/** How much of a neighbour's score a passage gets. */
const SHARE = { previous: 0.5, next: 0.3, sameText: 0.2 };

export interface Passage extends IndexedPassage {
  item: Item;
}

export interface Match extends Passage {
  score: number;
  /** The rarity of the query's terms that it or its neighbour holds, where a term found once is 1. */
  evidence: number;
  /** That rarity, as a share of what all the query's terms in the conversation come to. */
  coverage: number;
}

export const passageText = ({ item, start, end }: Span): string => item.text.slice(start, end);

/** For each term of the query: how often it stands in each passage that has it. */
function countTerms(passages: readonly Passage[], query: string): Map<number, Map<number, number>> {
  const counts = new Map([...toTerms(query)].map((term) => [term, new Map<number, number>()]));
  // Most terms are not the query's, and this tells so faster than the map.
  const mayBeAsked = new Uint8Array(0x10000);
  for (const term of counts.keys()) mayBeAsked[term & 0xffff] = 1;
  passages.forEach(({ terms }, at) => {
    for (let index = 0; index < terms.length; index++) {
      const term = terms[index] ?? 0;
      const holders = mayBeAsked[term & 0xffff] ? counts.get(term) : undefined;
      holders?.set(at, (holders.get(at) ?? 0) + 1);
    }
  });
  return counts;
}

function scorePassages(passages: readonly Passage[], query: string): Match[] {
  const matches = passages.map(({ item, start, end, terms }) => ({
    item,
    start,
    end,
    terms,
    score: 0,
    evidence: 0,
    coverage: 0,
  }));
  const meanLength = sum(passages, ({ terms }) => terms.length) / passages.length;
  const rarity = (holders: number): number =>
    Math.log(1 + (passages.length - holders + 0.5) / (holders + 0.5));
  let allEvidence = 0;
  for (const [term, holders] of countTerms(passages, query)) {
    const isCommon = isCommonTerm(term);
    const weight = rarity(holders.size) * (isCommon ? COMMON_TERM_WEIGHT : 1);
    if (!isCommon && holders.size > 0) allEvidence += weight / rarity(1);
    for (const [at, times] of holders) {
      const match = matches[at];
      if (!match) continue;
      const length = 1 - B + (B * match.terms.length) / meanLength;
      match.score += (weight * times * (K1 + 1)) / (times + K1 * length);
      if (!isCommon) match.evidence += weight / rarity(1);
    }
  }
  // The exact phrase, path or id beats its words scattered about.
  const phrase = query.trim().toLowerCase();
  const best = matches.reduce((most, { score }) => Math.max(most, score), 0);
  for (const match of matches) {
    match.coverage = match.evidence / (allEvidence || 1);
    const mayHold = phrase !== "" && match.score >= best / 3;
    if (mayHold && passageText(match).toLowerCase().includes(phrase))
      match.score = match.score * 2 || 1;
  }
  return matches;
}

/** An answer seldom repeats the words of its question, so a passage shares in its neighbours' scores. */
function withNeighbours(matches: readonly Match[]): Match[] {
  return matches.map((match, at) => {
    let { score, evidence, coverage } = match;
    const lend = (neighbour: Match | undefined, share: number): void => {
      if (!neighbour) return;
      score += neighbour.score * (neighbour.item === match.item ? SHARE.sameText : share);
      evidence = Math.max(evidence, neighbour.evidence);
      coverage = Math.max(coverage, neighbour.coverage);
    };
    lend(matches[at - 1], SHARE.previous);
    lend(matches[at + 1], SHARE.next);
    return {
      ...match,
      score: match.item.source === "user" ? score * USER_WEIGHT : score,
      evidence,
      coverage,
    };
  });
}

/** The passages that bear on `query`, best first. The newer wins a tie. */
export function rank(items: readonly Item[], query: string, index: RecallIndex): Match[] {
  const passages = items.flatMap((item) =>
    index(item.text).map(({ start, end, terms }) => ({ item, start, end, terms })),
  );
  return withNeighbours(scorePassages(passages, query))
    .filter(({ score }) => score > 0)
    .reverse()
    .sort((a, b) => b.score - a.score);
}
