import { DROP_STALE_THINKING, type RequestPatch } from "@windrow/messages";
import { account } from "./account.js";
import { settingsOf, type CompactOptions, type Settings } from "./options.js";
import type { Receipt } from "./receipt.js";
import type { Shrunk } from "./shrink.js";
import { shrinkWithSummary } from "./summary/shrink-with-summary.js";
import { dropStaleReasoning, mayHoldStaleReasoning } from "./view/stale-reasoning.js";
import { readHistory } from "./view/history.js";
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

/** Drops the reasoning that a repair at `firstRepaired` voids, then shrinks the view if it must. */
export async function settle(
  view: View,
  firstRepaired: number,
  settings: Settings,
): Promise<Shrunk> {
  settings.signal?.throwIfAborted();
  const valid = { ...view, groups: dropStaleReasoning(view.groups, firstRepaired, settings) };
  const fits = tokensOf(valid) <= settings.maxTokens && !settings.force;
  return fits ? { view: valid, folded: 0 } : shrinkWithSummary(valid, settings);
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
  const after = await settle(before, history.firstRepaired, settings);
  const receipt = { ...account(sent, before, after, settings), repairs: history.repairs };
  return resultOf(after.view, receipt, mayHoldStaleReasoning(after.view, history.firstRepaired));
}
