import type { Usage } from "@windrow/model-adapters";
import { onAbort } from "./abort.js";
import type { Outcome } from "./log/events.js";
import type { RunEvent, RunResult, StepEvent } from "./run-events.js";

/** Iterate it for its events, or await it for the answer. Leaving the loop early aborts it. */
export interface Run extends AsyncIterable<RunEvent>, Promise<RunResult> {}

export function startRun(
  work: (emit: (event: StepEvent) => void, signal: AbortSignal) => Promise<Outcome>,
  outerSignal: AbortSignal | undefined,
): Run {
  const controller = new AbortController();
  const unlink = outerSignal && onAbort(outerSignal, () => controller.abort(outerSignal.reason));
  const usage: Usage = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
  let pending: RunEvent[] = [];
  let [isIterated, isAwaited, isOver] = [false, false, false];
  let wake = (): void => {};

  function emit(event: RunEvent): void {
    if (event.type === "usage") {
      for (const key of Object.keys(usage) as (keyof Usage)[]) usage[key] += event.usage[key];
    }
    // A caller who wants only the answer should not pay memory for a long run's events.
    if (isIterated || !isAwaited) pending.push(event);
    wake();
  }

  const result = work(emit, controller.signal).then((outcome) => {
    emit({ type: "end", ...outcome, usage });
    return { ...outcome, usage };
  });
  const finish = (): void => {
    isOver = true;
    unlink?.();
    wake();
  };
  const over = result.then(finish, finish);
  const awaited = (): Promise<RunResult> => ((isAwaited = true), result);

  return {
    [Symbol.toStringTag]: "Run",
    then: (onResult, onError) => awaited().then(onResult, onError),
    catch: (onError) => awaited().catch(onError),
    finally: (onEither) => awaited().finally(onEither),
    async *[Symbol.asyncIterator]() {
      isIterated = true;
      try {
        while (pending.length > 0 || !isOver) {
          if (pending.length === 0) await new Promise<void>((resolve) => (wake = resolve));
          const batch = pending;
          pending = [];
          for (const event of batch) yield event;
        }
        await result;
      } finally {
        if (!isOver) controller.abort();
        await over;
      }
    },
  };
}
