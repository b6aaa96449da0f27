/** Stops waiting for a tool or hook that ignores its signal. */
export function untilAborted<T>(work: T, signal: AbortSignal): Promise<Awaited<T>> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal.reason as Error));
    Promise.resolve(work).then(resolve, reject).finally(stopListening).catch(reject);
  });
}

// One listener for each signal: Node warns of a leak at eleven, which parallel calls soon reach.
const waiting = new WeakMap<AbortSignal, Set<() => void>>();

/** Calls `listener` once `signal` is aborted, and returns a function that takes it back. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  const listeners = waiting.get(signal) ?? new Set();
  if (!waiting.has(signal)) {
    waiting.set(signal, listeners);
    signal.addEventListener("abort", () => listeners.forEach((each) => each()), { once: true });
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}
