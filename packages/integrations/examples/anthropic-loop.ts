import Anthropic from "@anthropic-ai/sdk";
import { createCompactor } from "@windrow/compaction";
import { anthropic, fitThinking } from "@windrow/messages";
import { classifyError, readInputTokens } from "@windrow/model-adapters";

const cache_control = { type: "ephemeral" } as const;

/** Marks the last user turn, in a copy, so that old marks never pile up in the history. */
function withCacheMark(messages: Anthropic.MessageParam[]): Anthropic.MessageParam[] {
  const { content } = messages.at(-1)!;
  const blocks = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
  const last = { ...blocks.at(-1)!, cache_control };
  return messages.with(-1, { role: "user", content: blocks.with(-1, last) });
}

export async function runAgent(
  history: Anthropic.MessageParam[],
  tools: Anthropic.Tool[],
  runTool: (name: string, input: unknown) => Promise<string>,
): Promise<Anthropic.Message> {
  const client = new Anthropic();
  const system = [{ type: "text" as const, text: "You are a careful assistant.", cache_control }];
  const request = { model: "claude-sonnet-5-6", max_tokens: 4096, system, tools };
  const { model } = request;
  const compactor = createCompactor({
    format: anthropic,
    model,
    maxTokens: 150_000,
    system,
    tools,
  });

  async function complete(): Promise<Anthropic.Message> {
    const { messages, requestPatch } = fitThinking(
      anthropic,
      await compactor.prepare(history),
      request,
    );
    let reply;
    try {
      reply = await client.messages.create(
        { ...request, messages: withCacheMark(messages), ...requestPatch?.body },
        { headers: { ...requestPatch?.headers } },
      );
    } catch (error) {
      const cause = classifyError(error);
      if (cause.kind !== "context_overflow" || !compactor.reportOverflow(cause)) throw error;
      return complete();
    }
    if (reply.stop_reason !== "model_context_window_exceeded") return reply;
    // The window was full at this size.
    const limit = (readInputTokens(reply) ?? 0) + reply.usage.output_tokens;
    if (!compactor.reportOverflow({ limit }))
      throw new Error("The window has no room for a reply.");
    return complete();
  }

  for (;;) {
    const reply = await complete();
    compactor.reportUsage(readInputTokens(reply));
    history.push({ role: "assistant", content: reply.content });
    if (reply.stop_reason !== "tool_use") return reply;

    const results: Anthropic.ToolResultBlockParam[] = [];
    for (const { id, name, input } of reply.content.filter((block) => block.type === "tool_use")) {
      results.push({ type: "tool_result", tool_use_id: id, content: await runTool(name, input) });
    }
    history.push({ role: "user", content: results });
  }
}
