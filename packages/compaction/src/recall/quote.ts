import type { Counter } from "@windrow/tokens";
import { sum } from "../numbers.js";
import { referenceToItem, type Item } from "./items.js";

/** A stretch of an item's text. */
export interface Span {
  item: Item;
  start: number;
  end: number;
}

/** Passages that do not fit are passed over for smaller ones, but not without end. */
const MOST_MISSES = 8;

/** A span in tags that say whose text it is. Neither the text nor a name in the label can close them. */
export function quote({ item, start, end }: Span, reference?: string): string {
  const { message, source, text } = item;
  const isPart = end - start < text.length;
  const more = end < text.length ? `; more from offset ${end}` : "";
  const label = [
    ...(isPart || reference ? [`ref ${reference ?? referenceToItem(item)}`] : []),
    `message ${message}`,
    source.replace(/[<>]/g, ""),
    ...(isPart ? [`characters ${start}-${end} of ${text.length}${more}`] : []),
  ];
  const body = text.slice(start, end).replace(/<(?=[\s/]{0,20}recalled\b)/gi, "<\\");
  return `<recalled ${label.join(", ")}>\n${body}\n</recalled>\n`.toWellFormed();
}

interface Quoted extends Span {
  /** The place in the ranking of its best passage. */
  place: number;
  text: string;
  tokens: number;
}

/** The best first, but neighbouring messages stay in order, so that an answer follows its question. */
function inReadingOrder(quotes: readonly Quoted[]): Quoted[] {
  const runs: Quoted[][] = [];
  for (const next of quotes.toSorted(
    (a, b) => a.item.message - b.item.message || a.start - b.start,
  )) {
    const run = runs.at(-1) ?? [];
    const last = run.at(-1);
    const follows =
      last &&
      last.end === last.item.text.length &&
      next.start === 0 &&
      next.item.message - last.item.message <= 1;
    if (follows) run.push(next);
    else runs.push([next]);
  }
  const best = (run: Quoted[]): number =>
    run.reduce((least, { place }) => Math.min(least, place), Infinity);
  return runs.sort((a, b) => best(a) - best(b)).flat();
}

/** Quotes as many of `ranked` as `budget` holds, each text once. Spans that touch become one quote. */
export function quoteBest(ranked: readonly Span[], budget: number, count: Counter): string {
  const chosen = new Map<Item, Quoted[]>();
  const seen = new Set<string>();
  let [left, misses] = [budget, 0];
  for (const [place, { item, start, end }] of ranked.entries()) {
    const own = item.text.slice(start, end);
    if (seen.has(own)) continue;
    seen.add(own);
    const others = chosen.get(item) ?? [];
    const touching = others.filter((other) => other.end === start || other.start === end);
    const span = touching.reduce(
      (all, other) => ({
        item,
        start: Math.min(all.start, other.start),
        end: Math.max(all.end, other.end),
        place: Math.min(all.place, other.place),
      }),
      { item, start, end, place },
    );
    const text = quote(span);
    const tokens = count(text);
    const added = tokens - sum(touching, (other) => other.tokens);
    if (added <= left) {
      left -= added;
      chosen.set(item, [
        ...others.filter((other) => !touching.includes(other)),
        { ...span, text, tokens },
      ]);
    } else if (++misses === MOST_MISSES) break;
  }
  return inReadingOrder([...chosen.values()].flat())
    .map(({ text }) => text)
    .join("");
}
