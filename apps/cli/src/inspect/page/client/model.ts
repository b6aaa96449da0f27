import type { NamedItem, PageData, Row, RowPhase } from "../data.js";

/** What the reader has chosen. */
export interface Choice {
  request: number;
  /** `all`, `held`, or one state. */
  show: string;
  /** The kinds of item to list, apart by spaces. Empty for all. */
  role: string;
  search: RegExp | undefined;
}

/** The first and the last of a run of requests. */
export type Span = [number, number];

export interface Model extends PageData {
  /** None before the row was written. */
  findPhase: (row: Row, request: number) => RowPhase | undefined;
  findSpan: (row: Row, phase: RowPhase) => Span;
  /** What a request holds of a row in this phase. */
  findSent: (row: Row, phase: RowPhase | undefined) => NamedItem[];
  findRecap: (request: number) => Row | undefined;
  contains: (items: NamedItem[], search: RegExp) => boolean;
  /** The requests that hold the text, in any message or in the recap. */
  findHolders: (search: RegExp) => Span[];
}

export function createModel(data: PageData): Model {
  const recaps = data.rows.filter(({ items }) => items[0]?.kind === "recap");
  const findPhase: Model["findPhase"] = ({ history }, request) =>
    history.findLast(({ from }) => from <= request);
  const findSpan: Model["findSpan"] = ({ history }, phase) => [
    phase.from,
    (history[history.indexOf(phase) + 1]?.from ?? data.requests.length + 1) - 1,
  ];
  const findSent: Model["findSent"] = (row, phase) =>
    phase?.sent ?? (phase?.state === "kept" ? row.items : []);

  // A drag along the chart asks the same of every text many times a second.
  const answers = new WeakMap<RegExp, Map<NamedItem, boolean>>();
  const contains: Model["contains"] = (items, search) => {
    const known = answers.get(search) ?? new Map<NamedItem, boolean>();
    answers.set(search, known);
    return items.some((item) => {
      if (!known.has(item)) known.set(item, search.test(item.text) || search.test(item.tool ?? ""));
      return known.get(item);
    });
  };

  function findHolders(search: RegExp): Span[] {
    const spans = data.rows.flatMap((row) =>
      row.history
        .filter((phase) => contains(findSent(row, phase), search))
        .map((phase) => findSpan(row, phase)),
    );
    const merged: Span[] = [];
    for (const [first, last] of spans.sort((a, b) => a[0] - b[0])) {
      const previous = merged.at(-1);
      if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
      else merged.push([first, last]);
    }
    return merged;
  }

  const findRecap: Model["findRecap"] = (request) =>
    recaps.find((row) => findPhase(row, request)?.state === "kept");
  return { ...data, findPhase, findSpan, findSent, findRecap, contains, findHolders };
}
