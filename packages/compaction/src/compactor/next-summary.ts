// Each of a compactor's summaries stands for the start of the history. The next is made from it and
// the turns that follow, so the summariser is sent each turn once.
import type { Message } from "@windrow/messages";
import { sum } from "../numbers.js";
import type { SummaryReceipt } from "../receipt.js";
import { messageTokens } from "../size/request.js";
import { cachedRequest, tokensToQuote, type Sources } from "../summary/cached-request.js";
import { writeProse, type Savings } from "../summary/prose.js";
import { newestSource } from "../summary/shrink-with-summary.js";
import type { View } from "../view/view.js";
import { basisAt, type Occasion } from "./plan.js";
import type { SavedSummary } from "./state.js";

export interface Order {
  /** The summaries that hold for this history and are no older than the recap's, furthest first. */
  known: SavedSummary[];
  /** The view as it was last sent. */
  sent: View;
  /** The turns before this must be covered. Default: as many as can be without quoting one. */
  end?: number;
  room: number;
  reuse?: Savings["reuse"];
}

function originals({ history }: Occasion, start: number, end: number): Message[] {
  return history.turns.slice(start, end).map(({ message }) => message);
}

/** The share of the limit that the turns after `base` take, up to `end`. */
export function shareAfter(base: SavedSummary | undefined, end: number, at: Occasion): number {
  const messages = originals(at, base?.covers ?? 0, end);
  return sum(messages, (message) => messageTokens(message, at.settings)) / at.settings.maxTokens;
}

/** Extends a cached request, from the summary that leaves least to quote beside what that shows. */
function inContextFor({ known, sent, end = 0 }: Order, occasion: Occasion): Savings["inContext"] {
  const { settings } = occasion;
  if (!settings.summarizeInContext) return undefined;
  const sourcesFrom = (base: SavedSummary | undefined, until: number): Sources => ({
    previous: base?.text,
    messages: originals(occasion, base?.covers ?? 0, until),
  });
  const [cheapest] = [...known, ...(sent.recap?.content.summary ? [] : [undefined])]
    .map((base) => ({
      base,
      quoted: tokensToQuote(sourcesFrom(base, newestSource(sent)), sent, settings),
    }))
    .sort((a, b) => a.quoted - b.quoted);
  const request = cachedRequest(sent, settings, cheapest?.quoted);
  return request && { request, ...sourcesFrom(cheapest?.base, Math.max(end, request.covers)) };
}

/** How many turns the summary will cover at least. */
export function reach(order: Order, occasion: Occasion): number {
  return order.end ?? inContextFor(order, occasion)?.request.covers ?? newestSource(order.sent);
}

/** A summary that goes further than those that are known. Rejects only if the caller aborts. */
export async function nextSummary(
  order: Order,
  occasion: Occasion,
): Promise<{ summary?: SavedSummary; receipt: SummaryReceipt }> {
  const [base] = order.known;
  const inContext = inContextFor(order, occasion);
  const end = reach(order, occasion);
  // Taken now, since the caller may change its messages while the summariser works.
  const basis = basisAt(end, occasion);
  const basisInContext = basisAt(Math.max(end, inContext?.request.covers ?? 0), occasion);
  const { summary, receipt, isInContext } = await writeProse(
    originals(occasion, base?.covers ?? 0, end),
    base?.text,
    order.room,
    occasion.settings,
    { inContext, reuse: order.reuse },
  );
  if (!summary) return { receipt };
  return { summary: { ...(isInContext ? basisInContext : basis), text: summary }, receipt };
}
