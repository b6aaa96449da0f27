// A compactor's summaries. Each stands for the start of the history, and the next is made from it and
// the turns that follow, so the summariser reads each turn once.
import type { Message } from "@windrow/messages";
import { untilAborted } from "../abort.js";
import { sum } from "../numbers.js";
import type { SummaryReceipt } from "../receipt.js";
import { draftForSummary, shrink, type Shrunk } from "../shrink.js";
import { messageTokens } from "../size/request.js";
import { cachedRequest } from "../summary/cached-request.js";
import { writeProse, type Savings } from "../summary/prose.js";
import { newestSource } from "../summary/shrink-with-summary.js";
import type { View } from "../view/view.js";
import { digestText } from "./fingerprint.js";
import { basisAt, holds, type Occasion } from "./plan.js";
import { summarySchema, type CompactorState, type SavedSummary } from "./state.js";

const MOST_KEPT = 6;

type Ahead = Promise<SavedSummary | undefined>;

/** A view, and the same as it was last sent, which is with what `autoRecall` added. */
interface Views {
  view: View;
  sent: View;
  /** How many turns the summary in its recap has read. */
  summarized: number | undefined;
}

export interface Summaries {
  add: (summary: SavedSummary | undefined | PromiseLike<SavedSummary | undefined>) => void;
  /** Compacts. `summarized` is how many turns the result's summary has read. */
  shrink: (
    views: Views,
    occasion: Occasion,
    save: () => unknown,
  ) => Promise<Shrunk & { summarized?: number }>;
  /** Begins the next compaction's summary, unless that has been done. */
  begin: (views: Views, occasion: Occasion) => Ahead | undefined;
}

function originals({ history }: Occasion, start: number, end: number): Message[] {
  return history.turns.slice(start, end).map(({ message }) => message);
}

function combined(first: SummaryReceipt, second: SummaryReceipt): SummaryReceipt {
  if (first.calls === 0 || second.calls === 0) return first.calls === 0 ? second : first;
  const total = (key: "calls" | "inputTokens" | "outputTokens"): number =>
    (first[key] ?? 0) + (second[key] ?? 0);
  const [inputTokens, outputTokens] = [total("inputTokens"), total("outputTokens")];
  return { ...second, calls: total("calls"), inputTokens, outputTokens };
}

export function createSummaries(state: CompactorState): Summaries {
  const underWay = new Set<Promise<unknown>>();

  function keep(summary: SavedSummary | undefined): void {
    const { data } = summarySchema.safeParse(summary);
    const kept = state.summaries ?? [];
    if (!data || kept.some(({ fingerprint }) => fingerprint === data.fingerprint)) return;
    state.summaries = [...kept, data].slice(-MOST_KEPT);
  }

  const add: Summaries["add"] = (summary) => {
    if (!summary || !("then" in summary)) return keep(summary);
    const waiting: Promise<unknown> = Promise.resolve(summary).then(
      (value) => underWay.delete(waiting) && keep(value),
      () => underWay.delete(waiting),
    );
    underWay.add(waiting);
  };

  /** The summary that has read the most of this history, but not its newest step. */
  function furthest({ view, summarized }: Views, occasion: Occasion): SavedSummary | undefined {
    const text = view.recap?.content.summary;
    const inRecap = text && summarized ? [{ ...basisAt(summarized, occasion), text }] : [];
    return [...(state.summaries ?? []), ...inRecap]
      .toSorted((a, b) => b.covers - a.covers)
      .find(
        (summary) => summary.covers < occasion.history.turns.length && holds(summary, occasion),
      );
  }

  /** Summarises the turns from where `base` ends up to `end`, and keeps the result. */
  async function extend(
    base: SavedSummary | undefined,
    { end, room, ...savings }: Savings & { end: number; room: number },
    occasion: Occasion,
  ): Promise<{ summary?: SavedSummary; receipt: SummaryReceipt }> {
    const start = base?.covers ?? 0;
    const endInContext = Math.max(end, savings.request?.covers ?? 0);
    // Taken now, since the caller may change its messages while the summariser works.
    const [apart, inContext] = [basisAt(end, occasion), basisAt(endInContext, occasion)];
    const { summary, receipt, isInContext } = await writeProse(
      originals(occasion, start, end),
      base?.text,
      room,
      occasion.settings,
      { ...savings, messagesInContext: originals(occasion, start, endInContext) },
    );
    if (!summary) return { receipt };
    return { summary: { ...(isInContext ? inContext : apart), text: summary }, receipt };
  }

  /** Answers a call from an interrupted summary's, and saves each new answer. */
  function reusing(save: () => unknown): Savings["reuse"] {
    const [earlier, parts] = [state.parts ?? {}, {} as Record<string, string>];
    let saving: Promise<unknown> = Promise.resolve();
    return async (body, ask) => {
      const key = digestText(body);
      const known = earlier[key];
      if (known !== undefined) return (parts[key] = known);
      const answer = (parts[key] = await ask());
      state.parts = parts;
      // One at a time, so that an older state never lands last. A failed save only loses the saving.
      await (saving = saving.then(save).catch(() => {}));
      return answer;
    };
  }

  const shrinkWithSummary: Summaries["shrink"] = async (views, occasion, save) => {
    const { view, sent, summarized } = views;
    const { settings } = occasion;
    if (!settings.summarize) return shrink(view, settings);
    const { leaving, room, withSummary } = draftForSummary(view, settings);
    // The newest step is read next time, so that regenerating it does not void this summary.
    const newest = newestSource(view);
    const end =
      (leaving.findLast(({ source }) => source >= 0 && source < newest)?.source ?? -1) + 1;

    let base = furthest(views, occasion);
    const mustWait = underWay.size > 0 && !base?.cost && (base?.covers ?? 0) < end;
    if (mustWait) {
      await untilAborted(Promise.all(underWay), settings.signal);
      base = furthest(views, occasion);
    }
    const unread = originals(occasion, base?.covers ?? 0, end);
    const unreadTokens = sum(unread, (message) => messageTokens(message, settings));
    const ahead = base?.cost && base;
    let receipt: SummaryReceipt = ahead?.cost
      ? { status: "written", ...ahead.cost }
      : { status: "none", calls: 0 };

    // The few turns since a summary was written ahead are left for the next one.
    if (unread.length > 0 && !(ahead && unreadTokens < settings.maxTokens / 2)) {
      const savings = { request: cachedRequest(sent, settings), reuse: reusing(save) };
      const next = await extend(base, { end, room, ...savings }, occasion);
      receipt = combined(receipt, next.receipt);
      if (next.summary) [base, state.parts] = [next.summary, undefined];
      keep(next.summary);
    } else if (ahead && !mustWait) receipt.ahead = true;
    if (ahead) delete ahead.cost;

    if (!base || room <= 0 || (receipt.status === "failed" && base.covers === summarized)) {
      return { ...shrink(view, settings), summary: receipt };
    }
    return { ...withSummary(base.text), summary: receipt, summarized: base.covers };
  };

  const begin: Summaries["begin"] = (views, asked) => {
    const { view, sent } = views;
    // It outlives the request, and nobody watches it.
    const settings = { ...asked.settings, signal: undefined, onProgress: undefined };
    const occasion = { ...asked, settings };
    if (!settings.summarize || (state.begun && holds(state.begun, occasion))) return undefined;
    const base = furthest(views, occasion);
    const request = cachedRequest(sent, settings);
    const end = request?.covers ?? newestSource(view);
    if (base?.cost || end <= (base?.covers ?? 0)) return undefined;
    const { room } = draftForSummary(view, { ...settings, force: true });
    if (room <= 0) return undefined;

    state.begun = basisAt(end, occasion);
    const ahead = extend(base, { end, room, request }, occasion).then(({ summary, receipt }) => {
      const { calls, inputTokens = 0, outputTokens = 0 } = receipt;
      const saved = summary && { ...summary, cost: { calls, inputTokens, outputTokens } };
      keep(saved);
      return saved;
    });
    add(ahead);
    return ahead;
  };

  return { add, shrink: shrinkWithSummary, begin };
}
