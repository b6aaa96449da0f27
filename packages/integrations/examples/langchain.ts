import { MemorySaver } from "@langchain/langgraph";
import { compactionMiddleware, recallTool } from "@windrow/integrations/langchain";
import { createAgent, type StructuredTool } from "langchain";

const checkpointer = new MemorySaver();

export async function ask(content: string, tools: StructuredTool[]): Promise<string | undefined> {
  const agent = createAgent({
    model: "anthropic:claude-sonnet-5-6",
    tools: [recallTool(), ...tools],
    middleware: [compactionMiddleware({ maxTokens: 100_000, summarize: true })],
    checkpointer,
  });
  const { messages } = await agent.invoke(
    { messages: [{ role: "user", content }] },
    { configurable: { thread_id: "chat-1" }, recursionLimit: 1000 },
  );
  return messages.at(-1)?.text;
}
