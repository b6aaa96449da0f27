import type { Message } from "@windrow/messages";
import { truncate, type Counter } from "@windrow/tokens";
import * as z from "zod/mini";
import { list, positiveInteger, string } from "../checks.js";
import { lengthFor } from "../clip/text.js";
import { checked } from "../errors.js";
import { callsByResult } from "../read/exchanges.js";
import { usersWords } from "../read/user-text.js";
import { noteInMask, REFERENCE, referenceTo, referenceToMedia } from "../markers.js";
import { shrinkToFit } from "../numbers.js";
import { opaqueText, wholeOutput } from "../opaque.js";
import { scaleOf, type CountOptions } from "../size/scale.js";
import { head, oneLine, tail } from "../text.js";
import { search } from "./search.js";

const DEFAULT_TOKENS = 2000;
const MOST_MATCHES = 5;
const LEAST_PASSAGE_TOKENS = 100;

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

interface Item {
  origin: string;
  text: string;
  /** Set where the item is not what its text is a reference to. */
  reference?: string;
}

const schema = z.object({ messages: list, query: string, maxTokens: positiveInteger });

function itemsOf(messages: readonly Message[]): Item[] {
  const calls = callsByResult(messages);
  return messages.flatMap(({ role, parts }, index) =>
    parts.flatMap((part): Item[] => {
      const name = oneLine(calls.get(part)?.name ?? ("name" in part ? (part.name ?? "") : ""), 64);
      // Earlier searches and their answers would match every later one.
      if (name === RECALL_TOOL.name) return [];
      const item = (origin: string, text: string): Item => ({
        origin: `message ${index}, ${origin}`,
        text,
      });
      if (part.type === "media") {
        const text = `[${part.mediaType} ${part.filename ?? "file"}: it cannot be shown as text]`;
        return [{ ...item(role, text), reference: referenceToMedia(part) }];
      }
      return [
        ...("text" in part ? [item(part.type === "text" ? role : "reasoning", part.text)] : []),
        ...("input" in part ? [item(`input of ${name}`, part.input)] : []),
        ...("output" in part ? [item(`result of ${name}`, wholeOutput(part))] : []),
        ...(part.type === "opaque"
          ? [item(name ? `result of ${name}` : role, opaqueText(part))]
          : []),
      ].filter(({ text }) => noteInMask(text) === undefined);
    }),
  );
}

const referenceOf = (item: Item): string => item.reference ?? referenceTo(item.text);

/** The recap refers to a request by the user's words alone, without what a harness put around them. */
function isReferredTo(item: Item, reference: string): boolean {
  if (referenceOf(item) === reference) return true;
  return item.origin.endsWith(", user") && referenceTo(usersWords(item.text)) === reference;
}

/** As much of `item` as `budget` holds, from the start that `startFor` gives for that length. */
function quote(
  item: Item,
  startFor: (length: number) => number,
  budget: number,
  count: Counter,
): string {
  const { text, origin } = item;
  const reference = referenceOf(item);
  function passage(length: number): string {
    const rest = tail(text, text.length - Math.max(0, Math.min(text.length, startFor(length))));
    const shown = head(rest, length);
    const [start, end] = [text.length - rest.length, text.length - rest.length + shown.length];
    const more = end < text.length ? `; more from offset ${end}` : "";
    const range =
      shown.length < text.length ? `, characters ${start}-${end} of ${text.length}${more}` : "";
    const body = shown.replace(/<(?=\s*(?:\/\s*)?recalled\b)/gi, "<\\");
    return `<recalled ref ${reference}, ${origin}${range}>\n${body}\n</recalled>\n`;
  }
  return shrinkToFit(passage, count, { allowance: lengthFor(text, budget, count) + 1, budget });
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
  const { maxTokens = DEFAULT_TOKENS, offset } = options;
  checked(schema, { messages, query, maxTokens }, "recall");
  const { format, count } = scaleOf(options);
  const items = itemsOf(messages.map((message) => format.read(message)));
  const referred = [...new Set(query.match(REFERENCE))]
    .slice(0, MOST_MATCHES)
    .flatMap((reference) => items.findLast((item) => isReferredTo(item, reference)) ?? []);

  const words = query.replace(/(?:\bref:?\s*)?\bw\d{9}\b/g, "");
  const found = referred.length > 0 ? search(referred, offset ? "" : words) : search(items, query);
  const most = Math.max(1, Math.min(MOST_MATCHES, Math.floor(maxTokens / LEAST_PASSAGE_TOKENS)));
  const close = found.filter(({ score }) => score >= (found[0]?.score ?? 0) / 2).slice(0, most);
  const passages =
    close.length > 0
      ? close.map(({ item, at }) => ({
          item,
          startFor: (length: number) =>
            Math.min(at - Math.floor(length / 3), item.text.length - length),
        }))
      : referred.map((item) => ({ item, startFor: () => Math.floor(Number(offset)) || 0 }));

  let left = maxTokens;
  const quotes = passages.map(({ item, startFor }, index) => {
    const text = quote(item, startFor, Math.floor(left / (passages.length - index)), count);
    left -= count(text);
    return text;
  });
  const answer = quotes.join("").trimEnd() || "Nothing in this conversation matches.";
  return truncate(answer.toWellFormed(), maxTokens, { count });
}
