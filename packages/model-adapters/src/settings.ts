import type { Family } from "@windrow/messages";
import { familyOf, knownWindow } from "./catalog.js";
import { ModelConfigError } from "./errors/model-error.js";

export interface ModelOptions {
  /** Default: known for the models of well-known families. Required for any other. */
  contextWindow?: number | undefined;
  /** The longest reply to ask for. Default: 8192, or a quarter of the window if that is less. */
  maxOutputTokens?: number | undefined;
  /** Default: told from the model id. */
  family?: Family | undefined;
  /** Further tries after a failure that waiting can cure. Default 2; 0 switches them off. */
  maxRetries?: number | undefined;
  /** How long the server may stay silent. Default: five minutes. */
  idleTimeoutMs?: number | undefined;
  /** Whether usage far below what was sent is an overflow. Default true. */
  detectTruncation?: boolean | undefined;
}

export interface Settings {
  id: string;
  contextWindow: number;
  maxOutputTokens: number;
  family: Family | undefined;
  maxRetries: number;
  idleTimeoutMs: number;
  detectTruncation: boolean;
}

/** Past this, `setTimeout` fires at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
/** These refuse a request for more than 4096 tokens. */
const SHORT_REPLIES = /gpt-3\.5|gpt-4-|gpt-4o-2024-05|claude-3-(?:haiku|sonnet|opus)/;

function defaultOutputTokens(id: string, contextWindow: number): number {
  return Math.min(SHORT_REPLIES.test(id) ? 4096 : 8192, Math.ceil(contextWindow / 4));
}

export function resolveSettings(id: string, options: ModelOptions, provider?: string): Settings {
  if (typeof id !== "string" || !id.trim()) {
    throw new ModelConfigError(
      "invalid_option",
      "The model id must be a name, such as gpt-6.2-sol",
    );
  }
  const contextWindow = options.contextWindow ?? knownWindow(id, provider);
  if (contextWindow === undefined) {
    throw new ModelConfigError(
      "unknown_model",
      `The context window of ${JSON.stringify(id)} is not known. Check the id, or state the window (contextWindow)`,
    );
  }
  const {
    maxOutputTokens = defaultOutputTokens(id, contextWindow),
    family = familyOf(id),
    maxRetries = 2,
    idleTimeoutMs = 300_000,
    detectTruncation = true,
  } = options;
  checkInteger("contextWindow", contextWindow, 2);
  checkInteger("maxOutputTokens", maxOutputTokens, 1, contextWindow - 1);
  checkInteger("maxRetries", maxRetries, 0);
  checkInteger("idleTimeoutMs", idleTimeoutMs, 1, MAX_TIMEOUT_MS);
  return {
    id,
    contextWindow,
    maxOutputTokens,
    family,
    maxRetries,
    idleTimeoutMs,
    detectTruncation,
  };
}

function checkInteger(name: string, value: number, min: number, max = Infinity): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
  const given = typeof value === "string" ? JSON.stringify(value) : value;
  throw new ModelConfigError(
    "invalid_option",
    `${name} must be a whole number ${range}, not ${given}`,
  );
}
