import { AgentError } from "../errors.js";
import { isWaiting, pendingCalls } from "../log/approvals.js";
import type { Outcome, State } from "../log/events.js";
import { totalCost } from "../log/usage.js";
import type { RunResult } from "../run-events.js";
import { limitsFor, measure, nextRequest, type Context } from "./context.js";

/** Clipped text is worth a checkpoint once it is this long, and longer than the checkpoint would be. */
const UNSEEN = { leastChars: 50_000, charsPerToken: 4 };

/** A piece of work. Its id is the same in every process until the work is done, and is never reused. */
export interface Step {
  id: string;
  type: "model" | "tool" | "compact" | "fork" | "end";
}

/** The steps that can be performed now, in parallel. None means that the conversation is at rest. */
export function nextSteps(context: Context): Step[] {
  const { settings, log } = context;
  const { state } = log;
  const { round, inbox, awaitsReply, unseen = 0 } = state;
  const only = (type: Step["type"]): Step[] => [{ id: `${type}:${state.epoch}`, type }];

  if (round) {
    return [...round.calls.keys()]
      .filter((index) => !round.results.some((result) => result.index === index))
      .filter((index) => !isWaiting(state, index))
      .map((index) => ({ id: `tool:${state.epoch}:${index}`, type: "tool" }));
  }
  if (state.compactionAsked) return only("compact");
  if (endingOf(state, settings.maxSteps)) return only("end");
  if (!awaitsReply && inbox.length === 0) return [];
  if (!awaitsReply && inbox[0]?.fork) return isWaiting(state) ? [] : only("fork");

  // Compacting again could not help a view that has just been compacted.
  if (log.isJustCompacted && (inbox.length === 0 || inbox[0]?.fork)) return only("model");
  const { counted } = measure(context, nextRequest(context).state.view);
  const isHeavy = unseen > Math.max(UNSEEN.leastChars, counted * UNSEEN.charsPerToken);
  return only(isHeavy || counted > limitsFor(context).room().budget ? "compact" : "model");
}

/** How the turn ends, if it is time. A waiting message keeps it going. */
export function endingOf(state: State, maxSteps: number): Outcome | undefined {
  if (state.inbox.length > 0 || state.round || state.compactionAsked) return undefined;
  const isAtLimit = state.awaitsReply && state.replies >= maxSteps;
  return isAtLimit ? { reason: "step_limit", text: state.lastText } : state.ending;
}

/** Why a conversation that has no steps left is at rest. */
export function restingOutcome({ log: { state, ref } }: Context): Outcome {
  const pending = pendingCalls(state);
  if (pending.length > 0) return { reason: "awaiting_approval", text: state.lastText, pending };
  if (state.outcome) return state.outcome;
  const name = JSON.stringify(ref.conversationId);
  throw new AgentError("invalid_input", `There is no conversation ${name}.`);
}

/** The same, with what the whole turn has cost. It is undefined while steps are left. */
export function restingResult(context: Context): RunResult | undefined {
  if (nextSteps(context).length > 0) return undefined;
  return { ...restingOutcome(context), ...totalCost(context.log.state.spent) };
}
