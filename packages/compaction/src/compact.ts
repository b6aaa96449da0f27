import { DROP_STALE_THINKING, type RequestPatch } from "@windrow/messages";
import { account } from "./account.js";
import { settingsOf, type CompactOptions } from "./options.js";
import type { Receipt } from "./receipt.js";
import { shrinkWithSummary } from "./summary/shrink-with-summary.js";
import { dropStaleReasoning, mayHoldStaleReasoning } from "./view/stale-reasoning.js";
import { readHistory, type History } from "./view/history.js";
import { lacksOpenRequest } from "./view/open-request.js";
import { messagesOf, tokensOf, viewWithOwnRecap, type View } from "./view/view.js";

export interface CompactResult<M> {
  /** A new array. A message that was kept whole is the caller's own object. */
  messages: M[];
  receipt: Receipt;
  /** The text of the recap among `messages`, if there is one. */
  recap?: string;
  /** Headers and body fields to send while the messages may hold Anthropic thinking that an edit voided. */
  requestPatch?: RequestPatch;
}

/** The receipt's `lastFoldedIndex`, where `view` has a recap. `given` is the caller's own array. */
export function foldedIndex(
  given: readonly unknown[],
  { system, turns, repairs }: History,
  view: View,
): Pick<Receipt, "lastFoldedIndex"> {
  if (!view.recap) return {};
  const kept = new Set(view.groups.flat().map(({ source }) => source));
  // A repair adds, moves and replaces messages, so only the caller's own can be placed.
  const places = repairs.length > 0 && new Map(given.map((message, index) => [message, index]));
  const source = turns.findLastIndex(
    (turn, index) => !kept.has(index) && (!places || places.has(turn.given)),
  );
  const lastFoldedIndex = places ? places.get(turns[source]?.given) : system.length + source;
  return source >= 0 && lastFoldedIndex !== undefined ? { lastFoldedIndex } : {};
}

export function resultOf<M>(view: View, receipt: Receipt, needsPatch: boolean): CompactResult<M> {
  return {
    messages: messagesOf(view) as M[],
    receipt,
    ...(view.recap && { recap: view.recap.text }),
    ...(needsPatch && { requestPatch: DROP_STALE_THINKING }),
  };
}

/**
 * Returns a conversation that fits in `maxTokens`, that the provider accepts, and that keeps a recap
 * of what was removed. Rejects with `ContextTooSmallError` where what cannot be clipped is too much.
 */
export async function compact<M extends Wire, Wire = unknown>(
  messages: readonly M[],
  options: CompactOptions<M, Wire>,
): Promise<CompactResult<M>> {
  const settings = settingsOf(options as CompactOptions);
  const history = readHistory(messages, settings);
  // The caller may add to its array while the summariser works.
  const sent = [...messages];
  const before = viewWithOwnRecap(history, settings);
  settings.signal?.throwIfAborted();
  const view = {
    ...before,
    groups: dropStaleReasoning(before.groups, history.firstRepaired, settings),
  };
  const fits = view.leaveAlone || (tokensOf(view) <= settings.maxTokens && !settings.force);
  const after = fits ? { view, folded: 0 } : await shrinkWithSummary(view, settings);
  const accounted = account(sent, before, after, settings);
  const receipt = {
    ...accounted,
    ...foldedIndex(sent, history, after.view),
    ...(lacksOpenRequest(after.view, history) && { lacksOpenRequest: true }),
    repairs: history.repairs,
    warnings: [...accounted.warnings, ...settings.mistakes],
  };
  return resultOf(after.view, receipt, mayHoldStaleReasoning(after.view, history.firstRepaired));
}
