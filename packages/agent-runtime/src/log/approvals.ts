// A wait for a person is a state of the log, and holds no process.
import { AgentError } from "../errors.js";
import type { Decided, Decision, EventBody, PendingCall, Round, State } from "./events.js";

const REMEMBERED_APPROVALS = 64;

/**
 * The id under which a call is decided. Some servers give every call the same id, and a decision must
 * never reach a call that its maker did not see, so an id that may be shared gives way to the key.
 */
export function approvalId(
  { depth, settled }: State,
  { calls, key }: Round,
  index: number,
): string {
  const id = calls[index]?.id ?? "";
  const isShared =
    depth > 0 ||
    calls.findIndex((call) => call.id === id) < index ||
    settled?.some((earlier) => earlier.id === id);
  return isShared ? `${key}-${index}` : id;
}

export function decisionOn({ decided }: State, id: string): Decision | undefined {
  return decided?.find((each) => each.id === id)?.decision;
}

export function pendingCalls(state: State): PendingCall[] {
  const calls = (state.held ?? []).flatMap(({ calls }) => calls);
  return calls.filter(({ id }) => decisionOn(state, id) === undefined);
}

/** Whether a step can do nothing until a decision comes. */
export function isWaiting(state: State, index?: number): boolean {
  const held = state.held?.find((each) => each.index === index);
  return !!held?.calls.every(({ id }) => decisionOn(state, id) === undefined);
}

/** Closes the approvals of a step that is over. */
export function settle(state: State): State {
  if (!state.held && !state.decided) return state;
  const settled = [
    ...(state.settled ?? []),
    ...(state.decided ?? []).map(({ id, decision }) => ({ id, isApproved: decision === true })),
    ...pendingCalls(state).map(({ id }) => ({ id, isApproved: false })),
  ].slice(-REMEMBERED_APPROVALS);
  return { ...state, held: undefined, decided: undefined, settled };
}

/** The event that stores a decision, or nothing where the same one is already stored. */
export function decisionEvent(state: State, { id, decision }: Decided): EventBody | undefined {
  const { round, settled } = state;
  const earlier = decisionOn(state, id) ?? settled?.find((each) => each.id === id)?.isApproved;
  if (earlier !== undefined) {
    if ((earlier === true) === (decision === true)) return undefined;
    const was = earlier === true ? "approved" : "refused or withdrawn";
    throw new AgentError("invalid_input", `Call ${JSON.stringify(id)} was already ${was}.`);
  }
  // A person may answer before the `approve` hook that asked them has returned.
  const isEarly = round?.calls.some(
    (_, index) =>
      approvalId(state, round, index) === id &&
      !round.started.includes(index) &&
      !round.results.some((result) => result.index === index),
  );
  if (isEarly || pendingCalls(state).some((call) => call.id === id)) {
    return { type: "decision", id, decision };
  }
  throw new AgentError("invalid_input", `No call ${JSON.stringify(id)} awaits a decision.`);
}
