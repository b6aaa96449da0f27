import type { Outcome, State } from "../log/events.js";
import { nextRequest, windowOf, type Context } from "./context.js";

/** A piece of work. Its id is the same in every process until the work is done, and is never reused. */
export interface Step {
  id: string;
  type: "model" | "tool" | "compact" | "fork" | "end";
}

/** The steps that can be performed now, in parallel. None means that the conversation is at rest. */
export function nextSteps(context: Pick<Context, "settings" | "log">): Step[] {
  const { settings, log } = context;
  const { state } = log;
  const { round, inbox, awaitsReply } = state;
  const only = (type: Step["type"]): Step[] => [{ id: `${type}:${state.epoch}`, type }];

  if (round) {
    return [...round.calls.keys()]
      .filter((index) => !round.results.some((result) => result.index === index))
      .map((index) => ({ id: `tool:${state.epoch}:${index}`, type: "tool" }));
  }
  if (state.compactionAsked) return only("compact");
  if (endingOf(state, settings.maxSteps)) return only("end");
  if (!awaitsReply && inbox.length === 0) return [];
  if (!awaitsReply && inbox[0]?.fork) return only("fork");

  // Compacting again could not help a view that has just been compacted.
  const isSettled = log.isJustCompacted && (inbox.length === 0 || !!inbox[0]?.fork);
  const fits = isSettled || nextRequest(context).counted <= windowOf(settings, state).budget;
  return only(fits ? "model" : "compact");
}

/** How the turn ends, if it is time. A waiting message keeps it going. */
export function endingOf(state: State, maxSteps: number): Outcome | undefined {
  if (state.inbox.length > 0 || state.round || state.compactionAsked) return undefined;
  const isAtLimit = state.awaitsReply && state.replies >= maxSteps;
  return isAtLimit ? { reason: "step_limit", text: state.lastText } : state.ending;
}
