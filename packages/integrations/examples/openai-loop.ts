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
  const model = "gpt-6.2-sol";
  const compactor = createCompactor({ format: openaiChat, model, maxTokens: 100_000, tools });

  async function complete(): Promise<OpenAI.ChatCompletion> {
    const { messages } = await compactor.prepare(history);
    try {
      return await client.chat.completions.create({
        model,
        messages,
        tools,
        reasoning_effort: "none",
      });
    } catch (error) {
      const cause = classifyError(error);
      if (cause.kind !== "context_overflow" || !compactor.reportOverflow(cause)) throw error;
      return complete();
    }
  }

  for (;;) {
    const { choices, usage } = await complete();
    compactor.reportUsage(usage?.prompt_tokens);
    const { message, finish_reason } = choices[0]!;
    if (finish_reason === "length") throw new Error("The reply was cut off.");
    history.push(message);
    if (!message.tool_calls?.length) return message.content;

    for (const call of message.tool_calls.filter((call) => call.type === "function")) {
      const content = await runTool(call.function.name, call.function.arguments);
      history.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
}
