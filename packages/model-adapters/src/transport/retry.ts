import { ModelError, type ModelErrorDetails } from "../errors/model-error.js";

/** A longer wait than this is the caller's to decide on: the error carries the delay. */
const MAX_SERVER_DELAY_MS = 60_000;

/** What a response's headers say about trying again. */
export function retryAdvice(
  headers: Headers,
): Pick<ModelErrorDetails, "retryable" | "retryAfterMs"> {
  const verdict = headers.get("x-should-retry");
  const after = headers.get("retry-after") ?? "";
  const delay = [
    parseFloat(headers.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ].find(Number.isFinite);
  return {
    retryable: verdict === "true" ? true : verdict === "false" ? false : undefined,
    retryAfterMs: delay === undefined ? undefined : Math.max(0, delay),
  };
}

/** How long to wait after `retries` earlier retries, or `undefined` to give up. */
export function retryDelay(error: unknown, retries: number): number | undefined {
  if (!ModelError.isInstance(error) || !error.retryable) return undefined;
  const { retryAfterMs } = error;
  if (retryAfterMs !== undefined)
    return retryAfterMs > MAX_SERVER_DELAY_MS ? undefined : retryAfterMs;
  return Math.min(500 * 2 ** retries, 8000) * (1 - Math.random() / 4);
}

/** Ends early on an abort, which the caller then reports. */
export function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
    function wake(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    }
  });
}
