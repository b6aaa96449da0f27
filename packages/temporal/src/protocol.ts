// All that passes through Temporal: ids, codes and numbers, never a conversation's text.
// Running workflows hold these names and shapes in their histories, so they are a stored format.
import type { ConversationRef, Failure } from "@windrow/agent-runtime";

export const WORKFLOW = "windrowConversation";
/** The log has grown. It carries the id of the new message, if there is one. */
export const WAKE_SIGNAL = "wake";
/** The turn has been ended in the log, so the steps that are running are no longer wanted. */
export const INTERRUPT_SIGNAL = "interrupt";

export interface Policy {
  /** Tries at one step, whatever made them fail, before the turn ends as `failed`. Default: 10. */
  maxAttempts: number;
  /** The wait before the second try. It doubles, up to a minute. Default: 1,000. */
  retryDelayMs: number;
  /** How long a silent worker keeps its step. Default: 20,000. */
  heartbeatTimeoutMs: number;
  /** The longest that one try may take, a whole fork included. Default: an hour. */
  stepTimeoutMs: number;
  /** Steps before the workflow continues as new, with an empty history. Default: 200. */
  stepsPerRun: number;
}

export interface WorkflowInput {
  ref: ConversationRef;
  policy: Policy;
}

/** A `Failure` without its message, in which a provider may quote the request. */
export type Cause = Pick<Failure, "code" | "kind" | "retryable">;

export interface Activities {
  /** The ids of the steps that are due. */
  windrowNext: (ref: ConversationRef) => Promise<string[]>;
  /**
   * Performs a step and gives the next ones. From `lastAttempt` on, it also ends the turn if it
   * fails. Steps that run side by side have none, since that would cost the others their results.
   */
  windrowPerform: (ref: ConversationRef, stepId: string, lastAttempt?: number) => Promise<string[]>;
  /** Ends the turn as `failed`, if the step is still due. */
  windrowFail: (ref: ConversationRef, stepId: string, cause: Cause) => Promise<void>;
  /** Ends the turn as `aborted`. */
  windrowAbort: (ref: ConversationRef) => Promise<void>;
}

export function failureOf(stepId: string, cause: Cause): Failure {
  return { ...cause, message: `Step ${stepId} failed: ${cause.kind ?? cause.code}.` };
}
