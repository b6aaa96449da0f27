import { Agent, run, type Tool } from "@openai/agents";
import { compactionFilter, recallTool } from "@windrow/integrations/openai-agents";

const callModelInputFilter = compactionFilter({ maxTokens: 100_000, summarize: "gpt-6-luna" });

export async function ask(input: string, tools: Tool[]): Promise<string | undefined> {
  const agent = new Agent({
    name: "Assistant",
    model: "gpt-6.2-sol",
    tools: [...tools, recallTool()],
  });
  const result = await run(agent, input, { callModelInputFilter, maxTurns: 500 });
  return result.finalOutput;
}
