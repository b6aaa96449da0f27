import { InvalidInputError, type Receipt } from "@windrow/compaction";
import type { StateStore } from "./shared-state.js";
import type { Fetch } from "./upstream.js";

const MEGABYTE = 1024 * 1024;

/** Something worth a line in a log. It holds no key and no conversation text. */
export type ProxyEvent =
  | { type: "compaction"; conversation: string; model: string; receipt: Receipt }
  | { type: "overflow"; conversation: string; model: string; isRetried: boolean }
  | { type: "warning"; conversation: string; model: string; reason: string }
  | { type: "skipped" | "refused" | "upstream-error" | "store-error"; reason: string };

export interface ProxyOptions {
  /** Each request's path and query are added to this URL. */
  upstream: string | URL;
  /** The limit on a request's input. Default: the model's window, less room for the reply. */
  maxTokens?: number | undefined;
  /** Has the request's own model write a summary, at the cost of the request's own key. */
  summarize?: boolean | undefined;
  /** Default: true. */
  autoRecall?: boolean | undefined;
  /** Default: a safe estimate for the request's model. */
  count?: ((text: string) => number) | undefined;
  /** Shares state with other replicas, and keeps it over a restart. */
  store?: StateStore | undefined;
  /** The largest conversation request, both as sent and unpacked. Default: 64 MB. */
  maxBodyBytes?: number | undefined;
  /** Roughly the most memory for all conversations together. Default: 128 MB. */
  memoryBytes?: number | undefined;
  /** Must not throw. */
  onEvent?: ((event: ProxyEvent) => void) | undefined;
  fetch?: Fetch | undefined;
}

export interface Settings extends ProxyOptions {
  upstream: URL;
  maxBodyBytes: number;
  memoryBytes: number;
  onEvent: (event: ProxyEvent) => void;
  fetch: Fetch;
}

export function checkOptions(options: ProxyOptions): Settings {
  const upstream = URL.canParse(options.upstream) ? new URL(options.upstream) : undefined;
  // The URL is not quoted, since it may hold a key.
  if (!upstream || !/^https?:$/.test(upstream.protocol)) {
    throw new InvalidInputError("upstream must be a URL that starts with http:// or https://");
  }
  if (upstream.username || upstream.password) {
    throw new InvalidInputError("upstream must not hold a password: each client sends its own key");
  }
  for (const name of ["maxTokens", "maxBodyBytes", "memoryBytes"] as const) {
    const value = options[name];
    if (value !== undefined && !(Number.isSafeInteger(value) && value > 0)) {
      throw new InvalidInputError(`${name} must be a whole number above 0`);
    }
  }
  return {
    ...options,
    upstream,
    maxBodyBytes: options.maxBodyBytes ?? 64 * MEGABYTE,
    memoryBytes: options.memoryBytes ?? 128 * MEGABYTE,
    onEvent: options.onEvent ?? (() => {}),
    fetch: options.fetch ?? ((url, init) => fetch(url, init)),
  };
}
