import { truncate, type Counter } from "@windrow/tokens";
import * as z from "zod/mini";
import { list, positiveInteger, string } from "../checks.js";
import { lengthFor } from "../clip/text.js";
import { checked } from "../errors.js";
import { REFERENCE, referenceTo } from "../markers.js";
import { shrinkToFit } from "../numbers.js";
import { usersWords } from "../read/user-text.js";
import { scaleOf, type CountOptions } from "../size/scale.js";
import { head, tail } from "../text.js";
import { listItems, NO_MATCH, referenceToItem, type Item } from "./items.js";
import { quote, quoteBest, type Span } from "./quote.js";
import { passageText, rank } from "./rank.js";
import { splitIntoPassages } from "./recall-index.js";

const DEFAULT_TOKENS = 2000;
const MOST_REFERENCES = 5;

/** `recall` as a tool for the model, in no API's spelling. Pass its name to `compact` as `recallTool`. */
export const RECALL_TOOL = {
  name: "recall",
  description:
    "Finds earlier content of this conversation that was clipped, masked or folded into the recap. " +
    "Give a ref such as w123456789 to read that item, words to search everything, or both to search that item.",
  inputSchema: {
    type: "object" as const,
    properties: {
      query: { type: "string" as const, description: "A ref, words, or both" },
      offset: { type: "integer" as const, description: "With a ref: the character to read from" },
    },
    required: ["query"],
  },
};

export interface RecallOptions<Wire = unknown> extends Omit<
  CountOptions<Wire>,
  "system" | "tools"
> {
  /** The longest answer. Default: 2,000. */
  maxTokens?: number | undefined;
  /** The character from which to read an item that is asked for by its reference alone. */
  offset?: number | null | undefined;
}

const schema = z.object({ messages: list, query: string, maxTokens: positiveInteger });

/** The recap refers to a request by the user's words alone, without what a harness put around them. */
function isReferredTo(item: Item, reference: string): boolean {
  if (referenceToItem(item) === reference) return true;
  return item.source === "user" && referenceTo(usersWords(item.text)) === reference;
}

/** As much of `item` as `budget` holds, from the start that `startFor` gives for that length. */
function quoteToFit(
  item: Item,
  startFor: (length: number) => number,
  budget: number,
  count: Counter,
): string {
  const { text } = item;
  const reference = referenceToItem(item);
  function quoteLength(length: number): string {
    const rest = tail(text, text.length - Math.max(0, Math.min(text.length, startFor(length))));
    const start = text.length - rest.length;
    return quote({ item, start, end: start + head(rest, length).length }, reference);
  }
  return shrinkToFit(quoteLength, count, { allowance: lengthFor(text, budget, count) + 1, budget });
}

function readItems(items: Item[], offset: number, budget: number, count: Counter): string {
  let left = budget;
  const quotes = items.map((item, index) => {
    const text = quoteToFit(item, () => offset, Math.floor(left / (items.length - index)), count);
    left -= count(text);
    return text;
  });
  return quotes.join("");
}

/** Where in a passage the longest word of the query stands. */
function findHit(span: Span, query: string): number {
  const text = passageText(span).toLowerCase();
  const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const word = words.sort((a, b) => b.length - a.length).find((each) => text.includes(each));
  return span.start + text.indexOf(word ?? "");
}

function searchItems(items: Item[], query: string, budget: number, count: Counter): string {
  const matches = rank(items, query, splitIntoPassages);
  const [best] = matches;
  if (!best) return "";
  if (count(quote(best)) <= budget) return quoteBest(matches, budget, count);
  const hit = findHit(best, query);
  return quoteToFit(best.item, (length) => hit - Math.floor(length / 3), budget, count);
}

/**
 * Finds what compaction removed, in the original `messages`: by the reference that a clip, mask or
 * recap shows, by words, or by words within a reference. The answer is text for the model.
 */
export function recall<Wire = unknown>(
  messages: readonly NoInfer<Wire>[],
  query: string,
  options: RecallOptions<Wire> = {},
): string {
  const { maxTokens = DEFAULT_TOKENS } = options;
  checked(schema, { messages, query, maxTokens }, "recall");
  const { format, count } = scaleOf(options);
  const offset = Math.floor(Number(options.offset)) || 0;
  const items = listItems(messages.map((message) => format.read(message)));
  const referred = [...new Set(query.match(REFERENCE))]
    .slice(0, MOST_REFERENCES)
    .flatMap((reference) => items.findLast((item) => isReferredTo(item, reference)) ?? []);

  const words = offset ? "" : query.replace(/(?:\bref:?\s{0,9})?\bw\d{9}\b/g, "");
  const answer =
    referred.length > 0
      ? (/[\p{L}\p{N}]/u.test(words) && searchItems(referred, words, maxTokens, count)) ||
        readItems(referred, offset, maxTokens, count)
      : searchItems(
          items.filter(({ isSearch }) => !isSearch),
          query,
          maxTokens,
          count,
        );
  return truncate(answer.trimEnd() || NO_MATCH, maxTokens, { count });
}
