import type { Message } from "@windrow/messages";
import { ModelError } from "./errors/model-error.js";
import type { Model, ModelRequest, Reply } from "./model.js";
import { callsOf, textOf } from "./reply.js";

/** The whole reply, for a caller that does not stream. */
export async function generate(
  model: Model,
  request: ModelRequest,
): Promise<Reply & { text: string }> {
  for await (const event of model.stream(request)) {
    if (event.type !== "finish") continue;
    const { type, ...reply } = event;
    return { ...reply, text: textOf(reply.message) };
  }
  throw new ModelError(`${model.id} ended its stream with no finish event`, {
    kind: "invalid_response",
  });
}

export type Summarizer = (
  prompt: string,
  options?: { signal?: AbortSignal | undefined; maxTokens?: number | undefined },
) => Promise<string>;

/** Compaction's `summarize`. It rejects a reply that is refused, a tool call, or has no text. */
export function toSummarizer(model: Model): Summarizer {
  return async (prompt, { signal, maxTokens = Infinity } = {}) => {
    const messages: Message[] = [{ role: "user", parts: [{ type: "text", text: prompt }] }];
    const maxOutputTokens = Math.min(Math.ceil(maxTokens), model.maxOutputTokens);
    let answer = await generate(model, { messages, maxOutputTokens, signal });
    // Reasoning counts against the limit, and can use up one that was sized for the text alone.
    if (answer.stopReason === "length" && !answer.text && maxOutputTokens < model.maxOutputTokens) {
      answer = await generate(model, { messages, signal });
    }
    const { text, ...reply } = answer;
    if (reply.stopReason === "refusal") {
      throw new ModelError(`${model.id} refused to summarise`, { kind: "content_filter", reply });
    }
    const isCall = callsOf(reply.message).length > 0;
    if (isCall || !text.trim()) {
      const got = isCall ? "a tool call" : `no text (stop reason: ${reply.stopReason})`;
      throw new ModelError(`${model.id} gave ${got} for a summary`, {
        kind: "invalid_response",
        reply,
      });
    }
    return text;
  };
}
