// Which summary a compaction uses, when it waits for one, and when one is begun in the background.
import { untilAborted } from "../abort.js";
import type { SummaryReceipt } from "../receipt.js";
import { draftForSummary, shrink, type Shrunk } from "../shrink.js";
import type { Savings } from "../summary/prose.js";
import { newestSource } from "../summary/shrink-with-summary.js";
import type { View } from "../view/view.js";
import { isNearLimit, roomAhead } from "./ahead.js";
import { digestText } from "./fingerprint.js";
import { nextSummary, reach, shareAfter, type Order } from "./next-summary.js";
import { basisAt, holds, type Occasion } from "./plan.js";
import { summarySchema, type CompactorState, type SavedSummary } from "./state.js";

const MOST_KEPT = 6;
/**
 * Shares of the limit, for turns that no summary covers. With `summarizeAhead`, a compaction waits
 * only for more than `worthWaiting`. Less than `worthCall` is cheaper to quote in a later call.
 */
const UNREAD = { worthWaiting: 1 / 2, worthCall: 1 / 8 };
/** Without this, next steps that were since taken would read as still to be done. */
const BEHIND = "(Written before the last of the removed messages, which it does not cover.)\n";

type Ahead = Promise<SavedSummary | undefined>;

export interface SummaryOccasion extends Occasion {
  summarizeAhead: boolean;
  /** Stores the state. */
  save: () => unknown;
}

/** `summarized` is how many turns the summary has read, and `ahead` is one that was begun. */
export type Summarized = Shrunk & { summarized?: number; ahead?: Ahead | undefined };

/** A view, and the same as it was last sent, which is with what `autoRecall` added. */
interface Views {
  view: View;
  sent: View;
  /** How many turns the summary in its recap has read. */
  summarized: number | undefined;
}

export interface Summaries {
  add: (summary: SavedSummary | undefined | PromiseLike<SavedSummary | undefined>) => void;
  shrink: (views: Views, occasion: SummaryOccasion) => Promise<Summarized>;
  /** Begins the next compaction's summary if the request nears the limit, unless that has been done. */
  beginIfNear: (views: Views, occasion: Occasion) => Ahead | undefined;
}

function combined(first: SummaryReceipt, second: SummaryReceipt): SummaryReceipt {
  if (first.calls === 0) return second;
  const total = (key: "calls" | "inputTokens" | "outputTokens"): number =>
    (first[key] ?? 0) + (second[key] ?? 0);
  const [inputTokens, outputTokens] = [total("inputTokens"), total("outputTokens")];
  const outcome = second.status === "none" ? first : second;
  return { ...outcome, calls: total("calls"), inputTokens, outputTokens };
}

/** Adds what the summaries that were written ahead have cost since the last compaction. */
function withCostsAhead(receipt: SummaryReceipt, state: CompactorState): SummaryReceipt {
  return (state.summaries ?? []).reduce((total, summary) => {
    const { cost } = summary;
    delete summary.cost;
    return cost ? combined({ status: "written", ...cost }, total) : total;
  }, receipt);
}

/** The summaries of this history, back to the recap's. Furthest first. */
function known(state: CompactorState, views: Views, occasion: Occasion): SavedSummary[] {
  const { view, summarized = 0 } = views;
  const saved = (state.summaries ?? []).filter(
    (summary) => summary.covers >= summarized && holds(summary, occasion),
  );
  // The recap's own copy may have been clipped, so it is the last resort.
  const text = view.recap?.content.summary?.replace(BEHIND, "");
  if (text && summarized > 0 && !saved.some(({ covers }) => covers === summarized)) {
    saved.push({ ...basisAt(summarized, occasion), text });
  }
  return saved.sort((a, b) => b.covers - a.covers);
}

/** Answers a call from an interrupted summary's, and saves each new answer. */
function reusing(state: CompactorState, save: () => unknown): Savings["reuse"] {
  const [earlier, parts] = [state.parts ?? {}, {} as Record<string, string>];
  let saving: Promise<unknown> = Promise.resolve();
  return async (body, ask) => {
    const key = digestText(body);
    const answered = earlier[key];
    if (answered !== undefined) return (parts[key] = answered);
    const answer = (parts[key] = await ask());
    state.parts = parts;
    // One at a time, so that an older state never lands last. A failed save only loses the saving.
    await (saving = saving.then(save).catch(() => {}));
    return answer;
  };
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
    if (typeof summary !== "object" || !summary || !("then" in summary)) return keep(summary);
    const waiting: Promise<unknown> = Promise.resolve(summary).then(
      (value) => underWay.delete(waiting) && keep(value),
      () => underWay.delete(waiting),
    );
    underWay.add(waiting);
  };

  /** Once the summaries under way are done, writes the one that `order` then asks for, if any. */
  function begin(order: () => Order | undefined, occasion: Occasion): Ahead {
    // It outlives the request, and nobody watches it.
    const settings = { ...occasion.settings, signal: undefined, onProgress: undefined };
    async function write(): Ahead {
      if (underWay.size > 0) await Promise.all(underWay);
      const ordered = order();
      if (!ordered) return undefined;
      const { summary, receipt } = await nextSummary(ordered, { ...occasion, settings });
      const { calls, inputTokens = 0, outputTokens = 0, cause } = receipt;
      if (cause) state.warning = `The summary that was begun ahead failed: ${cause}`;
      return summary && { ...summary, cost: { calls, inputTokens, outputTokens } };
    }
    const ahead = write().catch(() => undefined);
    add(ahead);
    return ahead;
  }

  const shrinkWithSummary: Summaries["shrink"] = async (views, occasion) => {
    const { view, sent, summarized } = views;
    const { settings } = occasion;
    const begun = state.begun && holds(state.begun, occasion) ? state.begun.covers : 0;
    state.begun = undefined;
    if (!settings.summarize) return shrink(view, settings);
    const furthest = (): SavedSummary | undefined => known(state, views, occasion)[0];
    const mayLag = occasion.summarizeAhead && !settings.force;
    const keepFrom = mayLag ? Math.max(furthest()?.covers ?? 0, begun) : undefined;
    const { leaving, room, withSummary } = draftForSummary(view, { ...settings, keepFrom });
    // The newest step is read next time, so that regenerating it does not void this summary.
    const newest = newestSource(view);
    const end =
      (leaving.findLast(({ source }) => source >= 0 && source < newest)?.source ?? -1) + 1;
    const order = (): Order => ({ known: known(state, views, occasion), sent, room });
    const unread = (): number => shareAfter(furthest(), end, occasion);
    // With two under way, the summariser is falling further behind at each compaction.
    const isEnough = (): boolean =>
      unread() === 0 ||
      (mayLag && !!furthest() && (underWay.size === 1 || unread() <= UNREAD.worthWaiting));

    const mustWait = !isEnough();
    if (mustWait) await untilAborted(Promise.all(underWay), settings.signal);
    let receipt: SummaryReceipt = { status: "none", calls: 0 };
    if (!isEnough()) {
      const reuse = reusing(state, occasion.save);
      const next = await nextSummary({ ...order(), end, reuse }, occasion);
      receipt = next.receipt;
      if (next.summary) state.parts = undefined;
      keep(next.summary);
    }
    const base = furthest();
    const behind = end - (base?.covers ?? 0);
    receipt = withCostsAhead(receipt, state);
    if (!mustWait && receipt.status === "written") receipt.ahead = true;
    if (base && behind > 0) receipt.behind = behind;
    if (!base || room <= 0 || (receipt.status === "failed" && base.covers === summarized)) {
      return { ...shrink(view, settings), summary: receipt };
    }
    const shrunk = withSummary(behind > 0 ? BEHIND + base.text : base.text);

    // The last request is the only cached one that shows the turns which are now leaving.
    const catchUp = (): Order | undefined => (unread() > UNREAD.worthCall ? order() : undefined);
    const mayCatchUp = mayLag && receipt.status !== "failed" && underWay.size < 2;
    const ahead = mayCatchUp && catchUp() ? begin(catchUp, occasion) : undefined;
    return { ...shrunk, summary: receipt, summarized: base.covers, ahead };
  };

  const beginIfNear: Summaries["beginIfNear"] = (views, occasion) => {
    const { view, sent } = views;
    const { settings } = occasion;
    const isBegun = underWay.size > 0 || (state.begun && holds(state.begun, occasion));
    if (!settings.summarize || isBegun || !isNearLimit(sent, settings)) return undefined;
    const [summaries, newest] = [known(state, views, occasion), newestSource(view)];
    if (shareAfter(summaries[0], newest, occasion) <= UNREAD.worthCall) return undefined;
    const room = roomAhead(view, settings);
    if (room <= 0) return undefined;
    const order = { known: summaries, sent, room };
    state.begun = basisAt(reach(order, occasion), occasion);
    return begin(() => order, occasion);
  };

  return { add, shrink: shrinkWithSummary, beginIfNear };
}
