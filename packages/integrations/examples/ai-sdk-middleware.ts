import { openai } from "@ai-sdk/openai";
import { compactionMiddleware, recallTool } from "@windrow/integrations/ai-sdk";
import { generateText, stepCountIs, wrapLanguageModel, type ToolSet } from "ai";

const model = wrapLanguageModel({
  model: openai("gpt-6.2-sol"),
  middleware: compactionMiddleware({ maxTokens: 100_000, summarize: true }),
});

export async function ask(prompt: string, own: ToolSet): Promise<string> {
  const tools = { ...own, recall: recallTool() };
  const { text } = await generateText({ model, tools, prompt, stopWhen: stepCountIs(500) });
  return text;
}
