import type { Item, Measured } from "./items.js";
import { createQuoteFinder, type QuoteFinder, type Quotes } from "./quotes.js";

/** How a message can stand in a request. The last three are the ways of being folded. */
export const STATES = {
  kept: { label: "whole", meaning: "sent as it was" },
  clipped: { label: "clipped", meaning: "sent with a part cut out" },
  unreasoned: {
    label: "no reasoning",
    meaning: "sent without its reasoning, which an earlier edit made invalid",
  },
  masked: { label: "masked", meaning: "sent as a note or an excerpt" },
  repaired: {
    label: "repaired",
    meaning: "mended, moved or dropped, so that the sequence is valid",
  },
  quoted: { label: "quoted whole", meaning: "folded, and quoted whole in the recap" },
  partly: { label: "quoted in part", meaning: "folded, and quoted in part in the recap" },
  gone: { label: "not quoted", meaning: "folded, and none of its text is in the recap" },
} as const;
export type State = keyof typeof STATES;

/** How a message stands from one request on, until the next phase. */
export interface Phase {
  /** A request's number, from 1. */
  from: number;
  state: State;
  /** What was sent, where that is not the message itself. */
  sent?: Item[];
}

/** What Windrow added to the requests: a recap, or a stand-in for something that was missing. */
export interface Addition {
  /** How many of the transcript's messages come before it. */
  place: number;
  items: Item[];
  history: Phase[];
}

/** One message of a request, and the index of the transcript's message that it stems from. */
export interface Sent {
  origin: number | undefined;
  items: Item[];
  isRepaired?: boolean;
}

export interface Historian {
  /** One for each of the transcript's messages. */
  histories: Phase[][];
  additions: Addition[];
  /** Notes the messages that a request has and the one before it had not. */
  add(request: number, messages: Sent[]): void;
  /** Notes all that a request holds after a compaction. Returns how many messages it changed. */
  compact(request: number, messages: Sent[], recap: string): Partial<Record<State, number>>;
}

/** Keeps only the changes, so that the record grows with the transcript and not with its requests. */
export function createHistorian(originals: Measured[]): Historian {
  const histories = originals.map((): Phase[] => []);
  const additions: Addition[] = [];
  /** The messages and additions that the last request held. */
  let held = new Map<number, Item[]>();
  let standing: Addition[] = [];
  /** What the last recap still quoted. Text that has left the recap never comes back to it. */
  const remains = new Map<number, Remains>();
  let lastOrigin = -1;
  let lastRecap = "";

  function record(history: Phase[], phase: Phase): void {
    if (history.at(-1)?.from === phase.from) history.pop();
    if (phase.sent || history.at(-1)?.state !== phase.state) history.push(phase);
  }
  function addition(from: number, place: number, items: Item[]): Addition {
    additions.push({ place, items, history: [{ from, state: "kept" }] });
    return additions.at(-1) as Addition;
  }

  function add(from: number, messages: Sent[]): void {
    for (const { origin, items, isRepaired } of messages) {
      const history = origin === undefined ? undefined : histories[origin];
      if (origin === undefined || !history) {
        standing.push(addition(from, lastOrigin + 1, items));
        continue;
      }
      lastOrigin = Math.max(lastOrigin, origin);
      held.set(origin, items);
      record(
        history,
        isRepaired ? { from, state: "repaired", sent: items } : { from, state: "kept" },
      );
    }
  }

  function compact(from: number, messages: Sent[], recap: string): Partial<Record<State, number>> {
    const changes: Partial<Record<State, number>> = {};
    const [before, stood] = [held, standing];
    const previous = new Map(standing.map((each) => [identify(each.place, each.items), each]));
    const change = (origin: number, phase: Omit<Phase, "from">): void => {
      record(histories[origin] ?? [], { from, ...phase });
      if (before.has(origin)) changes[phase.state] = (changes[phase.state] ?? 0) + 1;
    };

    [held, standing] = [new Map<number, Item[]>(), []];
    let place = 0;
    for (const { origin, items: all } of messages) {
      // Where an API wants it so, the recap shares a message with the user's words.
      const added = all.filter(({ kind }) => origin === undefined || kind === "recap");
      const items = all.filter(({ kind }) => kind !== "recap");
      if (added.length > 0) {
        standing.push(previous.get(identify(place, added)) ?? addition(from, place, added));
        // Two stand-ins may read alike, and each is one addition.
        previous.delete(identify(place, added));
      }
      if (origin === undefined) continue;
      place = origin + 1;
      held.set(origin, items);
      if (joinTexts(items) === joinTexts(before.get(origin) ?? [])) continue;
      change(origin, { state: nameEdit(originals[origin]?.items ?? [], items), sent: items });
    }
    const stillStanding = new Set(standing);
    for (const each of stood) {
      if (!stillStanding.has(each)) record(each.history, { from, state: "gone" });
    }

    const folded = [...before.keys()].filter((origin) => !held.has(origin));
    if (folded.length === 0 && recap === lastRecap) return changes;
    lastRecap = recap;
    for (const origin of folded) {
      remains.set(origin, { items: originals[origin]?.items ?? [], isWhole: true });
    }
    const findQuotes = remembering(createQuoteFinder(recap));
    for (const [origin, earlier] of remains) {
      const now = narrow(earlier, findQuotes);
      change(origin, {
        state: now.items.length === 0 ? "gone" : now.isWhole ? "quoted" : "partly",
      });
      if (now.items.length > 0) remains.set(origin, now);
      else remains.delete(origin);
    }
    return changes;
  }

  return { histories, additions, add, compact };
}

interface Remains {
  items: Item[];
  isWhole: boolean;
}

/** Of thousands of messages, often no more than the same few paths and commands remain. */
function remembering(findQuotes: QuoteFinder): QuoteFinder {
  const [ofCalls, ofOthers] = [new Map<string, Quotes>(), new Map<string, Quotes>()];
  return (text, isCall) => {
    const known = isCall ? ofCalls : ofOthers;
    const quotes = known.get(text) ?? findQuotes(text, isCall);
    known.set(text, quotes);
    return quotes;
  };
}

function narrow(earlier: Remains, findQuotes: QuoteFinder): Remains {
  const now: Remains = { items: [], isWhole: earlier.isWhole };
  for (const item of earlier.items) {
    const { quotes, isWhole } = findQuotes(item.text, item.kind === "calls");
    const text = quotes.map(({ text: [start, end] }) => item.text.slice(start, end)).join("\n");
    now.isWhole &&= isWhole;
    if (text) now.items.push(isWhole ? item : { ...item, text });
  }
  return now;
}

function nameEdit(original: Item[], sent: Item[]): State {
  if (countMasks(sent) > countMasks(original)) return "masked";
  const said = (items: Item[]): string =>
    joinTexts(items.filter(({ kind }) => kind !== "reasoning"));
  return said(sent) === said(original) ? "unreasoned" : "clipped";
}

function identify(place: number, items: Item[]): string {
  return `${place} ${joinTexts(items)}`;
}

function joinTexts(items: Item[]): string {
  return items.map(({ text }) => text).join("\0");
}

/** How a mask begins is a stored format of `@windrow/compaction`. */
function countMasks(items: Item[]): number {
  return items.filter(({ text }) => /^\[windrow v\d+: [^\n]{1,80} masked, /.test(text)).length;
}
