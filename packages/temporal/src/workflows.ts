// Runs in Temporal's sandbox. It knows no more of a step than its id: the runtime says what is next.
// A change to the commands that it issues needs `patched()`, or fixtures/ will not replay.
import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  continueAsNew,
  defineSignal,
  proxyActivities,
  setHandler,
  TimeoutFailure,
  workflowInfo,
} from "@temporalio/workflow";
import { failureOf, INTERRUPT_SIGNAL, WAKE_SIGNAL } from "./protocol.js";
import type { Activities, Cause, Policy, WorkflowInput } from "./protocol.js";

/** Temporal fails a workflow that has 2,000 activities pending. */
const MOST_AT_ONCE = 100;
const LONGEST_RETRY_DELAY_MS = 60_000;

/** Performs a conversation's steps until it is at rest. */
export async function windrowConversation(input: WorkflowInput): Promise<void> {
  const { ref, policy } = input;
  const { windrowPerform } = activities(policy, policy.maxAttempts);
  // With no limit on tries, so that the end of a turn is stored however long the store is down.
  const { windrowNext, windrowFail, windrowAbort } = activities(policy, Infinity);
  const run = CancellationScope.current();
  let batch: CancellationScope | undefined;
  let isWoken = true;
  setHandler(defineSignal(WAKE_SIGNAL), () => void (isWoken = true));
  setHandler(defineSignal(INTERRUPT_SIGNAL), () => batch?.cancel());

  function next(): Promise<string[]> {
    isWoken = false;
    return windrowNext(ref);
  }

  async function perform(due: string[]): Promise<string[]> {
    const lastAttempt = due.length === 1 ? policy.maxAttempts : undefined;
    const ids = due.slice(0, MOST_AT_ONCE);
    const scope = (batch = new CancellationScope());
    const results = await scope.run(() =>
      Promise.allSettled(ids.map((id) => windrowPerform(ref, id, lastAttempt))),
    );
    if (scope.consideredCancelled) return next();
    for (const [index, result] of results.entries()) {
      if (result.status === "fulfilled") continue;
      const [id, cause] = [ids[index]!, causeOf(result.reason)];
      await windrowFail(ref, id, cause);
      throw ApplicationFailure.nonRetryable(failureOf(id, cause).message, cause.kind ?? cause.code);
    }
    const [first] = results;
    return due.length === 1 && first?.status === "fulfilled" ? first.value : next();
  }

  try {
    let [due, performed] = [await next(), 0];
    while (due.length > 0 || isWoken) {
      if (performed >= policy.stepsPerRun || workflowInfo().continueAsNewSuggested) break;
      performed += due.length;
      due = await (due.length > 0 ? perform(due) : next());
    }
    if (due.length === 0 && !isWoken) return;
  } catch (error) {
    if (run.consideredCancelled) await CancellationScope.nonCancellable(() => windrowAbort(ref));
    // A message that came meanwhile may have opened a new turn, which must not be left waiting.
    if (!isWoken) throw error;
  }
  await continueAsNew<typeof windrowConversation>(input);
}

function activities(policy: Policy, maximumAttempts: number): Activities {
  return proxyActivities<Activities>({
    startToCloseTimeout: policy.stepTimeoutMs,
    heartbeatTimeout: policy.heartbeatTimeoutMs,
    // The log refuses the outcome of a step that is no longer due, so there is nothing to wait for.
    cancellationType: "TRY_CANCEL",
    retry: {
      maximumAttempts,
      initialInterval: policy.retryDelayMs,
      maximumInterval: Math.max(policy.retryDelayMs, LONGEST_RETRY_DELAY_MS),
    },
  });
}

function causeOf(error: unknown): Cause {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  if (cause instanceof TimeoutFailure) {
    const code = cause.timeoutType === "HEARTBEAT" ? "worker_lost" : "step_timeout";
    return { code, retryable: true };
  }
  const described = cause instanceof ApplicationFailure ? cause.details?.[0] : undefined;
  return (described as Cause | undefined) ?? { code: "unknown", retryable: true };
}
