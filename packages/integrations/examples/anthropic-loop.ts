import Anthropic from "@anthropic-ai/sdk";
import { createCompactor } from "@windrow/compaction";
import { anthropic } from "@windrow/messages";
import { classifyError } from "@windrow/model-adapters";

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
  const compactor = createCompactor({ format: anthropic, maxTokens: 150_000, system, tools });

  async function complete(retries: number): Promise<Anthropic.Message> {
    const { messages, requestPatch } = await compactor.prepare(history);
    try {
      return await client.messages.create(
        {
          model: "claude-sonnet-5-5",
          max_tokens: 4096,
          system,
          tools,
          messages: withCacheMark(messages),
          thinking: { type: "adaptive" },
          ...requestPatch?.body,
        },
        { headers: { ...requestPatch?.headers } },
      );
    } catch (error) {
      const failure = classifyError(error);
      if (failure.kind !== "context_overflow" || retries === 0) throw error;
      compactor.reportOverflow(failure);
      return complete(retries - 1);
    }
  }

  for (;;) {
    const reply = await complete(3);
    const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = reply.usage;
    compactor.reportUsage(
      input_tokens + (cache_read_input_tokens ?? 0) + (cache_creation_input_tokens ?? 0),
    );
    history.push({ role: "assistant", content: reply.content });
    if (reply.stop_reason !== "tool_use") return reply;

    const results: Anthropic.ToolResultBlockParam[] = [];
    for (const { id, name, input } of reply.content.filter((block) => block.type === "tool_use")) {
      results.push({ type: "tool_result", tool_use_id: id, content: await runTool(name, input) });
    }
    history.push({ role: "user", content: results });
  }
}
