import { ModelError } from "../errors/model-error.js";

/** Ends one attempt when the caller aborts or the server falls silent. */
export interface Watchdog {
  /** For the request. */
  signal: AbortSignal;
  /** Settles as `work` does, unless the attempt ends first. Only time spent here counts as silence. */
  wait<T>(work: PromiseLike<T>, timeoutMs?: number): Promise<T>;
  /** Call once, at the end. Cancels the request unless it is `finished`. */
  release(finished: boolean): void;
}

export function startWatchdog(
  name: string,
  idleTimeoutMs: number,
  callerSignal: AbortSignal | undefined,
): Watchdog {
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let interrupt: ((reason: unknown) => void) | undefined;

  function stop(reason: unknown): void {
    interrupt?.(reason);
    controller.abort(reason);
  }
  const onAbort = (): void => stop(callerSignal?.reason);
  const onSilence = (ms: number): void =>
    stop(new ModelError(`${name} sent nothing for ${ms} ms`, { kind: "timeout" }));
  callerSignal?.addEventListener("abort", onAbort);

  return {
    signal: controller.signal,
    async wait(work, timeoutMs = idleTimeoutMs) {
      timer = setTimeout(onSilence, timeoutMs, timeoutMs);
      try {
        // A custom `fetch` or model may ignore its signal, so the wait ends by itself.
        return await new Promise((resolve, reject) => {
          interrupt = reject;
          work.then(resolve, reject);
          controller.signal.throwIfAborted();
        });
      } finally {
        clearTimeout(timer);
      }
    },
    release(finished) {
      callerSignal?.removeEventListener("abort", onAbort);
      if (!finished) controller.abort();
    },
  };
}
