import { openai } from "@ai-sdk/openai";
import { compactionStep } from "@windrow/integrations/ai-sdk";
import { stepCountIs, ToolLoopAgent, type ToolSet } from "ai";

export async function ask(prompt: string, tools: ToolSet): Promise<string> {
  const agent = new ToolLoopAgent({
    model: openai("gpt-6.2-sol"),
    tools,
    stopWhen: stepCountIs(500),
    prepareStep: compactionStep({ maxTokens: 100_000, tools }),
  });
  return (await agent.generate({ prompt })).text;
}
