import { compact, countRequest, type Receipt } from "@windrow/compaction";
import type { Format, Role } from "@windrow/messages";
import type { SharedOptions } from "./options.js";

const MOST_LOGGED = 20;

/** By an integration's options, the warnings that it has logged. */
const logged = new WeakMap<object, Set<string>>();

/** Hands a receipt to the caller. One who reads no receipts must still hear of each warning, once. */
export function report<M>(
  options: SharedOptions<M, unknown>,
  receipt: Receipt,
  key: string | undefined,
): void {
  if (options.onReceipt) return options.onReceipt(receipt, { key });
  const known = logged.get(options) ?? new Set();
  logged.set(options, known);
  for (const warning of receipt.warnings) {
    if (known.has(warning) || known.size >= MOST_LOGGED) continue;
    known.add(warning);
    console.warn(`Windrow: ${warning}`);
  }
}

/** Results with no calls betray that a request holds only what is new, where no setting is shown. */
export function answersHeldCalls<M>(history: readonly M[], format: Format<M, unknown>): boolean {
  const has = (role: Role): boolean => history.some((given) => format.read(given).role === role);
  return !has("assistant") && has("tool");
}

/** Reports a request that is sent as it is, because the server holds the rest of its history. */
export async function reportHeldByServer<M>(
  options: SharedOptions<M, unknown>,
  history: readonly M[],
  { field, format }: { field: string; format: Format<M, unknown> },
): Promise<void> {
  const { maxTokens, count, model, family } = options;
  const { receipt } = await compact([], { maxTokens });
  const tokens = countRequest(history, { format, count, model, family });
  const sizes = { tokensBefore: tokens, tokensAfter: tokens };
  const lengths = { messagesBefore: history.length, messagesAfter: history.length };
  const warnings = [
    `The server holds this conversation's history (${field}), so the request was not compacted.`,
  ];
  report(options, { ...receipt, ...sizes, ...lengths, warnings }, undefined);
}
