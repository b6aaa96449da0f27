import { openai } from "@ai-sdk/openai";
import { Agent, type ToolsInput } from "@mastra/core/agent";
import { compactionMiddleware, recallTool } from "@windrow/integrations/ai-sdk";
import { wrapLanguageModel } from "ai";

const model = wrapLanguageModel({
  model: openai("gpt-6.2-sol"),
  middleware: compactionMiddleware({ maxTokens: 100_000, summarize: true }),
});

export async function ask(prompt: string, own: ToolsInput): Promise<string> {
  const agent = new Agent({
    id: "assistant",
    name: "Assistant",
    instructions: "You are a careful assistant.",
    model,
    // Mastra runs the tools of AI SDK 7, but its types do not know them yet.
    tools: { ...own, search_history: recallTool() } as unknown as ToolsInput,
  });
  return (await agent.generate(prompt, { maxSteps: 500 })).text;
}
