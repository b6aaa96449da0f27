import type { Message } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import { usersWords } from "../read/user-text.js";
import { listItems } from "./items.js";
import { quoteBest } from "./quote.js";
import { passageText, rank, type Match } from "./rank.js";
import { splitIntoPassages, type RecallIndex } from "./recall-index.js";

const HEADING = "[windrow: earlier text that may be relevant. It is quoted, not a new request.]\n";
const MOST_CANDIDATES = 200;
const MOST_PASSAGES = 12;
const LEAST_SHARE_OF_BEST = 0.45;
/** One word that stands nowhere else, with its stem, comes to 2. */
const LEAST_EVIDENCE = 1.5;
/** Tool output is most of a history, so some of it shares a few words with any message. */
const LEAST_COVERAGE = { talk: 0.3, other: 0.5 };

export interface Lookup {
  /** Kept between lookups, it spares reading the same text again. */
  index?: RecallIndex | undefined;
  /** The original messages before the user's new one. */
  earlier: readonly Message[];
  /** The request as it will be sent. What it shows is not added again. */
  shown: readonly Message[];
  /** The text of the user's new message. */
  text: string;
  maxTokens: number;
  count: Counter;
}

const collapse = (text: string): string => text.replace(/\s+/g, " ").trim();

function isClear({ evidence, coverage, item }: Match): boolean {
  const isTalk = item.source === "user" || item.source === "assistant";
  return evidence >= LEAST_EVIDENCE && coverage >= LEAST_COVERAGE[isTalk ? "talk" : "other"];
}

/** Passages that have left the request and clearly match the user's new message, if there are any. */
export function recallUnasked(lookup: Lookup): string | undefined {
  const { index = splitIntoPassages, earlier, shown, text, maxTokens, count } = lookup;
  const query = usersWords(text);
  if (query === "") return undefined;
  const items = listItems(earlier).filter(
    ({ isSearch, source }) => !isSearch && source !== "reasoning",
  );
  const matches = rank(items, query, index);
  const least = (matches[0]?.score ?? 0) * LEAST_SHARE_OF_BEST;
  const clear = matches
    .filter((match) => match.score >= least && isClear(match))
    .slice(0, MOST_CANDIDATES);
  if (clear.length === 0) return undefined;

  const visible = collapse(
    listItems(shown)
      .map((item) => item.text)
      .join("\n"),
  );
  const gone = clear.filter((match) => !visible.includes(collapse(passageText(match))));
  const quotes = quoteBest(gone.slice(0, MOST_PASSAGES), maxTokens - count(HEADING), count);
  const addition = HEADING + quotes.trimEnd();
  return quotes !== "" && count(addition) <= maxTokens ? addition : undefined;
}
