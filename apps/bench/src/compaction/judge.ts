// Sizes and sequence rules come from the strict server, which shares no code with any contender.
import { countRequest, problemsIn } from "@windrow/strict-server";
import { FRAMING, sum, type ChatMessage } from "./chat.js";

export type Verdict = "usable" | "too long" | "invalid" | "empty" | "refused";

const sizes = new WeakMap<ChatMessage, number>();

export function tokensInMessage(message: ChatMessage): number {
  const tokens = sizes.get(message) ?? countRequest("openai-chat", [message]) - FRAMING.request;
  sizes.set(message, tokens);
  return tokens;
}

export function tokensIn(request: readonly ChatMessage[]): number {
  return FRAMING.request + sum(request, tokensInMessage);
}

export function verdictOn(request: readonly ChatMessage[] | undefined, limit: number): Verdict {
  if (!request) return "refused";
  if (request.every(({ role }) => role === "system")) return "empty";
  if (problemsIn("openai-chat", request, { allowPendingCalls: true }).length > 0) return "invalid";
  return tokensIn(request) > limit ? "too long" : "usable";
}
