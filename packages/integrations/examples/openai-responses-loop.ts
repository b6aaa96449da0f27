import { createCompactor } from "@windrow/compaction";
import { openaiResponses } from "@windrow/messages";
import { classifyError } from "@windrow/model-adapters";
import OpenAI from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";

export async function runAgent(
  history: OpenAI.Responses.ResponseInputItem[],
  tools: OpenAI.Responses.FunctionTool[],
  runTool: (name: string, json: string) => Promise<string>,
): Promise<string> {
  const client = new OpenAI();
  const model = "gpt-6.2-sol";
  const compactor = createCompactor({ format: openaiResponses, model, maxTokens: 100_000, tools });

  async function respond(): Promise<OpenAI.Responses.Response> {
    const { messages: input } = await compactor.prepare(history);
    try {
      const include = ["reasoning.encrypted_content" as const];
      return await client.responses.create({ model, input, tools, store: false, include });
    } catch (error) {
      const cause = classifyError(error);
      if (cause.kind !== "context_overflow" || !compactor.reportOverflow(cause)) throw error;
      return respond();
    }
  }

  for (;;) {
    const { output, output_text, usage, status } = await respond();
    compactor.reportUsage(usage?.input_tokens);
    if (status === "incomplete") throw new Error("The reply was cut off.");
    history.push(...toResponseInputItems(output));
    const calls = output.filter((item) => item.type === "function_call");
    if (calls.length === 0) return output_text;

    for (const { call_id, name, arguments: json } of calls) {
      history.push({ type: "function_call_output", call_id, output: await runTool(name, json) });
    }
  }
}
