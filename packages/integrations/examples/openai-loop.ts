import { createCompactor } from "@windrow/compaction";
import { openaiChat } from "@windrow/messages";
import { classifyError } from "@windrow/model-adapters";
import OpenAI from "openai";

export async function runAgent(
  history: OpenAI.ChatCompletionMessageParam[],
  tools: OpenAI.ChatCompletionFunctionTool[],
  runTool: (name: string, json: string) => Promise<string>,
): Promise<string | null> {
  const client = new OpenAI();
  const compactor = createCompactor({ format: openaiChat, maxTokens: 100_000, tools });

  async function complete(retries: number): Promise<OpenAI.ChatCompletion> {
    const { messages } = await compactor.prepare(history);
    try {
      return await client.chat.completions.create({ model: "gpt-5", messages, tools });
    } catch (error) {
      const failure = classifyError(error);
      if (failure.kind !== "context_overflow" || retries === 0) throw error;
      compactor.reportOverflow(failure);
      return complete(retries - 1);
    }
  }

  for (;;) {
    const { choices, usage } = await complete(3);
    compactor.reportUsage(usage?.prompt_tokens);
    const { message } = choices[0]!;
    history.push(message);
    if (!message.tool_calls?.length) return message.content;

    for (const call of message.tool_calls.filter((call) => call.type === "function")) {
      const content = await runTool(call.function.name, call.function.arguments);
      history.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
}
