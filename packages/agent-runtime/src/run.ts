import { onAbort } from "./abort.js";
import { createChannel } from "./channel.js";
import type { ModelUsage, Outcome } from "./log/events.js";
import { addUsage, totalCost } from "./log/usage.js";
import type { RunEvent, RunResult, StepEvent } from "./run-events.js";

/** Iterate it for its events, or await it for the answer. */
export interface Run<Output = unknown>
  extends AsyncIterable<RunEvent<Output>>, Promise<RunResult<Output>> {}

export interface Lifetime {
  /** Ends the run with the reason `aborted`. */
  signal?: AbortSignal | undefined;
  /** Lets the run go on when its reader leaves the loop. Default: false, and leaving aborts it. */
  detach?: boolean | undefined;
}

export function startRun<Output>(
  work: (emit: (event: StepEvent) => void, signal: AbortSignal) => Promise<Outcome>,
  { signal, detach }: Lifetime,
): Run<Output> {
  const controller = new AbortController();
  const unlink = signal && onAbort(signal, () => controller.abort(signal.reason));
  const events = createChannel<RunEvent<Output>>();
  let spent: ModelUsage[] = [];
  let reader: "unknown" | "reading" | "none" = "unknown";

  function emit(event: RunEvent<Output>): void {
    if (event.type === "usage") spent = addUsage(spent, { model: "", ...event });
    // A caller who wants only the answer should not pay memory for a long run's events.
    if (reader !== "none") events.push(event);
  }

  const result = work(emit, controller.signal).then((outcome) => {
    const ended = { ...(outcome as Outcome<Output>), ...totalCost(spent) };
    emit({ type: "end", ...ended });
    return ended;
  });
  let isOver = false;
  const finish = (): void => {
    isOver = true;
    unlink?.();
    events.close();
  };
  const over = result.then(finish, finish);
  function awaited(): typeof result {
    if (reader === "unknown") reader = "none";
    return result;
  }

  return {
    [Symbol.toStringTag]: "Run",
    then: (onResult, onError) => awaited().then(onResult, onError),
    catch: (onError) => awaited().catch(onError),
    finally: (onEither) => awaited().finally(onEither),
    async *[Symbol.asyncIterator]() {
      reader = "reading";
      try {
        yield* events;
        await result;
      } finally {
        reader = "none";
        if (!isOver && !detach) {
          controller.abort();
          await over;
        }
      }
    },
  };
}
