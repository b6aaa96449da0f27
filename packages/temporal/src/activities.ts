import { ApplicationFailure, Context } from "@temporalio/activity";
import { describeFailure } from "@windrow/agent-runtime";
import type { Agent, ConversationRef, Failure, Step, StepEvent } from "@windrow/agent-runtime";
import { failureOf, type Activities } from "./protocol.js";

/** A cancellation reaches a worker only in the answer to a heartbeat, and each costs a request. */
const HEARTBEATS_PER_TIMEOUT = 4;

export interface ActivityOptions {
  /**
   * Hears each step that this worker performs, with the text that streams in, which is not stored
   * until the reply is whole. A step that is tried again streams again. A throw is logged.
   */
  onEvent?: ((ref: ConversationRef, event: StepEvent) => void) | undefined;
}

const idsOf = (steps: Step[]): string[] => steps.map(({ id }) => id);

export function activitiesOf(agent: Agent, { onEvent }: ActivityOptions): Activities {
  async function fail(ref: ConversationRef, stepId: string, failure: Failure): Promise<void> {
    if (idsOf(await agent.next(ref)).includes(stepId)) await agent.stop(ref, failure);
  }

  return {
    windrowNext: (ref) => asActivity(async () => idsOf(await agent.next(ref))),
    windrowFail: (ref, stepId, cause) =>
      asActivity(() => fail(ref, stepId, failureOf(stepId, cause))),
    windrowAbort: (ref) => asActivity(() => agent.stop(ref)),
    windrowPerform: (ref, stepId, lastAttempt) =>
      asActivity(async ({ cancellationSignal: signal, info, log }) => {
        const tell = (event: StepEvent): void => {
          try {
            onEvent?.(ref, event);
          } catch (error) {
            log.warn("onEvent threw", { error });
          }
        };
        try {
          // Temporal does the retrying, so the model's adapter must not.
          return idsOf(await agent.perform(ref, stepId, { signal, maxRetries: 0, onEvent: tell }));
        } catch (error) {
          const failure = describeFailure(error);
          const isLast = lastAttempt && (!failure.retryable || info.attempt >= lastAttempt);
          // Stored from here, so that the log has the message that Temporal is not given.
          if (isLast && !signal.aborted) await fail(ref, stepId, failure);
          throw error;
        }
      }),
  };
}

/** Beats while `work` runs, and tells Temporal what kind of error it threw and when to try again. */
async function asActivity<T>(work: (context: Context) => Promise<T>): Promise<T> {
  const context = Context.current();
  const gap = context.info.heartbeatTimeoutMs! / HEARTBEATS_PER_TIMEOUT;
  const heart = setInterval(() => context.heartbeat(), gap);
  try {
    return await work(context);
  } catch (error) {
    context.cancellationSignal.throwIfAborted();
    const { message, retryAfterMs, ...cause } = describeFailure(error);
    context.log.warn(message, cause);
    throw ApplicationFailure.create({
      message: "The worker's log has the details.",
      type: cause.kind ?? cause.code,
      details: [cause],
      // During a rolling upgrade, another worker can read what this one cannot.
      nonRetryable: !cause.retryable && cause.code !== "newer_log",
      ...(retryAfterMs && { nextRetryDelay: retryAfterMs }),
    });
  } finally {
    clearInterval(heart);
  }
}
