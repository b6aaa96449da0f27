// Some hooks run only before a request, and are not shown the usage of the one before. It is noted
// here under the call or the reply that it led to, and the conversation's next request finds it again.
import type { Format } from "@windrow/messages";
import { createCache } from "./cache.js";

const AMBIGUOUS = "?";
const inputTokens = createCache(1_000_000);

type Outcome = { callId: string } | { reply: string };

function nameFor(outcome: Outcome): string {
  if ("callId" in outcome) return `call ${outcome.callId}`;
  return `reply ${outcome.reply.length} ${outcome.reply.slice(-200)}`;
}

/** An outcome that two requests share, such as the reply "Done.", tells nothing of either. */
export function noteUsage(outcome: Outcome, tokens: number | undefined): void {
  const name = nameFor(outcome);
  if (tokens) inputTokens.set(name, inputTokens.get(name) ? AMBIGUOUS : String(tokens));
}

/** The input tokens of the request that led to the newest reply or tool result, if they are known. */
export function takeUsage<M>(
  history: readonly M[],
  format: Format<M, unknown>,
): number | undefined {
  const last = history.findLast((given) => ["assistant", "tool"].includes(format.read(given).role));
  if (!last) return undefined;
  const { parts } = format.read(last);
  const callId = parts.findLast((part) => part.type === "tool-result")?.id;
  const reply = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  const name = nameFor(callId === undefined ? { reply } : { callId });
  const tokens = Number(inputTokens.get(name)) || undefined;
  if (tokens) inputTokens.delete(name);
  return tokens;
}
