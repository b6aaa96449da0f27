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

export interface Match extends Span {
  score: number;
  /** The rarity of the query's terms that it or its neighbour holds, where a term found once is 1. */
  evidence: number;
  /** That rarity, as a share of what all the query's terms in the conversation come to. */
  coverage: number;
}

interface Passage extends IndexedPassage {
  item: Item;
}

/** A term of the query: the passages that hold it, and how often each does. */
interface Postings {
  holders: number[];
  times: number[];
}

export const passageText = ({ item, start, end }: Span): string => item.text.slice(start, end);

function findTerms(passages: readonly Passage[], query: string): Map<number, Postings> {
  const found = new Map<number, Postings>();
  // Most terms are not the query's, and this tells so faster than the map.
  const mayBeAsked = new Uint8Array(0x10000);
  for (const term of toTerms(query)) {
    found.set(term, { holders: [], times: [] });
    mayBeAsked[term & 0xffff] = 1;
  }
  passages.forEach(({ terms }, at) => {
    for (let index = 0; index < terms.length; index++) {
      const term = terms[index] ?? 0;
      const postings = mayBeAsked[term & 0xffff] ? found.get(term) : undefined;
      if (!postings) continue;
      const { holders, times } = postings;
      if (holders.at(-1) === at) times.push((times.pop() ?? 0) + 1);
      else times[holders.push(at) - 1] = 1;
    }
  });
  return found;
}

/** Each passage's BM25 score and evidence, and the evidence of a passage that held every term. */
function scorePassages(
  passages: readonly Passage[],
  query: string,
): { scores: Float64Array; evidence: Float64Array; allEvidence: number } {
  const scores = new Float64Array(passages.length);
  const evidence = new Float64Array(passages.length);
  let allEvidence = 0;
  const meanLength = sum(passages, ({ terms }) => terms.length) / passages.length;
  const rarity = (holders: number): number =>
    Math.log(1 + (passages.length - holders + 0.5) / (holders + 0.5));
  for (const [term, { holders, times }] of findTerms(passages, query)) {
    const isCommon = isCommonTerm(term);
    const weight = rarity(holders.length) * (isCommon ? COMMON_TERM_WEIGHT : 1);
    const telling = isCommon || holders.length === 0 ? 0 : weight / rarity(1);
    allEvidence += telling;
    holders.forEach((at, index) => {
      const count = times[index] ?? 0;
      const length = 1 - B + (B * (passages[at]?.terms.length ?? 0)) / meanLength;
      scores[at] = (scores[at] ?? 0) + (weight * count * (K1 + 1)) / (count + K1 * length);
      evidence[at] = (evidence[at] ?? 0) + telling;
    });
  }
  return { scores, evidence, allEvidence };
}

/** The exact phrase, path or id beats its words scattered about. */
function favourPhrase(scores: Float64Array, passages: readonly Passage[], query: string): void {
  const phrase = query.trim().toLowerCase();
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  passages.forEach((passage, at) => {
    const score = scores[at] ?? 0;
    const mayHold = phrase !== "" && score >= best / 3;
    if (mayHold && passageText(passage).toLowerCase().includes(phrase)) scores[at] = score * 2 || 1;
  });
}

/** The passages that bear on `query`, best first. The newer wins a tie. */
export function rank(items: readonly Item[], query: string, index: RecallIndex): Match[] {
  const passages: Passage[] = [];
  for (const item of items) {
    for (const { start, end, terms } of index(item.text))
      passages.push({ item, start, end, terms });
  }
  const { scores, evidence, allEvidence } = scorePassages(passages, query);
  favourPhrase(scores, passages, query);

  // An answer seldom repeats the words of its question, so a passage shares in its neighbours' scores.
  const matches = passages.map(({ item, start, end }, at): Match => {
    const lent = (from: number, share: number): number =>
      (scores[from] ?? 0) * (passages[from]?.item === item ? SHARE.sameText : share);
    const score = (scores[at] ?? 0) + lent(at - 1, SHARE.previous) + lent(at + 1, SHARE.next);
    const most = Math.max(evidence[at - 1] ?? 0, evidence[at] ?? 0, evidence[at + 1] ?? 0);
    return {
      item,
      start,
      end,
      score: item.source === "user" ? score * USER_WEIGHT : score,
      evidence: most,
      coverage: most / (allEvidence || 1),
    };
  });
  return matches
    .filter(({ score }) => score > 0)
    .reverse()
    .sort((a, b) => b.score - a.score);
}
