// One call of `prepare`, within a limit that has been worked out.
import { account } from "../account.js";
import { foldedIndex, resultOf, type CompactResult } from "../compact.js";
import type { RecallIndex } from "../recall/recall-index.js";
import { lacksOpenRequest } from "../view/open-request.js";
import { dropStaleReasoning, mayHoldStaleReasoning } from "../view/stale-reasoning.js";
import { messagesOf, tokensOf, viewOf, type View } from "../view/view.js";
import { applyPlan, holds, makePlan } from "./plan.js";
import { lookUp, withRecalled } from "./recalled.js";
import type { CompactorState, SavedSummary } from "./state.js";
import type { Summaries, Summarized, SummaryOccasion } from "./summaries.js";

export interface Prepared<M> extends CompactResult<M> {
  /**
   * Present where this call began a summary ahead. It never rejects. A serverless function passes it
   * to `waitUntil`, and gives its value to `addSummary` of the compactor for a later request.
   */
  ahead?: Promise<SavedSummary | undefined>;
}

export interface Step extends SummaryOccasion {
  /** The caller's own array, before any repair. */
  given: readonly unknown[];
  state: CompactorState;
  summaries: Summaries;
  /** Present with `autoRecall`. */
  index: RecallIndex | undefined;
  /** Raises the limit for the next try, if it was only a guess. Returns whether it did. */
  dropGuess: () => boolean;
}

/**
 * Makes the request, and notes its decisions in `step.state`. The receipt is in our own count.
 * Gives nothing if the limit was raised, and the step must be taken again.
 */
export async function takeStep<M>(
  step: Step,
): Promise<{ result: Prepared<M>; sent: View } | undefined> {
  const { history, settings, state, index } = step;
  settings.signal?.throwIfAborted();
  const restored = state.plan && applyPlan(state.plan, step);
  const lost = state.plan && !restored;
  let plan = restored?.plan;
  let recalled = (restored && index ? (state.recalled ?? []) : []).filter((it) => holds(it, step));
  const before = restored?.view ?? viewOf(history, history.turns.keys(), settings);
  const sentBefore = withRecalled(before, recalled, settings);

  const isNewlyRepaired = history.repairs.length > (plan?.repairs ?? 0);
  const { length } = history.turns;
  const { editedSince = Infinity } = state;
  let firstEdited = Math.min(
    lost && editedSince < length ? editedSince : Infinity,
    isNewlyRepaired ? history.firstRepaired : Infinity,
    restored?.firstUndone ?? Infinity,
  );
  const valid = (): View => ({
    ...before,
    groups: dropStaleReasoning(before.groups, firstEdited, settings),
  });
  let after: Summarized = { view: valid(), folded: 0 };
  let found = index && lookUp(after.view, recalled, { index, room: Infinity }, step);
  const tokens = tokensOf(withRecalled(after.view, recalled.concat(found ?? []), settings));

  const mustShrink = !before.leaveAlone && (tokens > settings.maxTokens || !!settings.force);
  if (mustShrink) {
    // What was recalled goes first, which is an edit like any other.
    firstEdited = Math.min(firstEdited, ...recalled.map(({ covers }) => covers - 1));
    recalled = [];
    after = await step.summaries.shrink(
      { view: valid(), sent: sentBefore, summarized: plan?.summarized },
      step,
    );
    // A model that is not shown its task cannot go on, which is worse than another refusal.
    if (lacksOpenRequest(after.view, history) && step.dropGuess()) return undefined;
    const room = settings.maxTokens - tokensOf(after.view);
    found = index && lookUp(after.view, [], { index, room }, step);
  }

  const receipt = account(messagesOf(before), before, after, settings);
  if (receipt.compacted || mustShrink || firstEdited < Infinity || isNewlyRepaired) {
    plan = makePlan(after.view, step, {
      summarized: after.summarized ?? plan?.summarized ?? 0,
      staleReasoning: mayHoldStaleReasoning(after.view, firstEdited),
    });
  }
  const unrecalled = withRecalled(after.view, recalled, settings);
  const sent = withRecalled(unrecalled, found ? [found] : [], settings);
  recalled = recalled.concat(found ?? []);
  state.editedSince = plan && Math.min(editedSince, length);
  [state.plan, state.recalled] = [plan, recalled.length > 0 ? recalled : undefined];

  const firstDropped = messagesOf(sentBefore).findIndex(differsFrom(messagesOf(before)));
  const changed = [receipt.firstChangedIndex ?? -1, mustShrink ? firstDropped : -1];
  const firstChanged = Math.min(...changed.filter((at) => at >= 0));
  const afresh = "The history is not the one that the state was made for. Started afresh.";
  const result: Prepared<M> = resultOf(
    sent,
    {
      ...receipt,
      tokensBefore: tokensOf(sentBefore),
      tokensAfter: tokensOf(sent),
      firstChangedIndex: firstChanged === Infinity ? null : firstChanged,
      ...foldedIndex(step.given, history, sent),
      ...(lacksOpenRequest(after.view, history) && { lacksOpenRequest: true }),
      ...(found && { recalledTokens: tokensOf(sent) - tokensOf(unrecalled) }),
      repairs: history.repairs,
      warnings: [...(lost ? [afresh] : []), ...receipt.warnings, ...settings.mistakes],
    },
    plan?.staleReasoning ?? false,
  );

  // After an edit no earlier request begins as this one does, so there is none to extend.
  const ahead =
    step.summarizeAhead && !mustShrink
      ? step.summaries.beginIfNear({ view: after.view, sent, summarized: plan?.summarized }, step)
      : after.ahead;
  if (ahead) result.ahead = ahead;
  return { result, sent };
}

const differsFrom =
  (others: readonly unknown[]) =>
  (message: unknown, index: number): boolean =>
    message !== others[index];
