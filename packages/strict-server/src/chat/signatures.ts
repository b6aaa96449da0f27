import { digest, newKey } from "../signing.js";
import type { Dialect, Problem } from "../types.js";
import type { Body } from "./request.js";
import { deepSeekNeedsReasoning } from "./rules.js";

const GEMINI_STAND_IN = "skip_thought_signature_validator";

/** DeepSeek has no signature, so the id of a call remembers the reasoning that led to it. */
export function newCallId(dialect: Dialect | undefined, reasoning = ""): string {
  if (dialect === "mistral") return newKey().slice(0, 9);
  return `call_${newKey()}${dialect === "deepseek" ? `_${digest(reasoning)}` : ""}`;
}

export const thoughtSignature = (callId: string): string => digest("thought", callId);

export function* signatureProblems(body: Body, dialect: Dialect | undefined): Generator<Problem> {
  for (const [index, { tool_calls, reasoning_content }] of body.messages.entries()) {
    const call = tool_calls?.[0];
    if (!call) continue;
    const changed = { rule: "changed-reasoning", path: `messages.[${index}]` };
    if (dialect === "gemini") {
      const signature = call.extra_content?.google?.thought_signature;
      if (signature && signature !== GEMINI_STAND_IN && signature !== thoughtSignature(call.id))
        yield { ...changed, message: "Corrupted thought signature." };
    } else if (dialect === "deepseek" && deepSeekNeedsReasoning(body)) {
      const signed = /^call_[0-9a-f]{16}_([0-9a-f]{16})$/.exec(call.id)?.[1];
      if (signed && reasoning_content != null && signed !== digest(reasoning_content))
        yield { ...changed, message: "The `reasoning_content` must be passed back unchanged." };
    }
  }
}
