// Checked by `tsc` alone: each integration fits its framework with no cast, and costs it no types.
import { openai } from "@ai-sdk/openai";
import type { BaseMessage } from "@langchain/core/messages";
import { Agent, Runner } from "@openai/agents";
import { compact } from "@windrow/compaction";
import { streamText } from "ai";
import { createAgent } from "langchain";
import { expectTypeOf } from "vitest";
import * as ai from "./ai-sdk.js";
import * as lc from "./langchain.js";
import * as agents from "./openai-agents.js";

const maxTokens = 8000;
const tools = { recall: ai.recallTool() };
streamText({
  model: openai("gpt-6.2-sol"),
  prompt: "Hello",
  tools,
  runtimeContext: { chatId: "a" },
  prepareStep: ai.compactionStep({
    maxTokens,
    tools,
    summarize: openai("gpt-6-luna"),
    key: ({ runtimeContext }) => String(runtimeContext?.chatId),
    pin: (message) => message.role === "user",
  }),
});
ai.compactionMiddleware({
  maxTokens,
  summarize: (prompt, { maxTokens }) => Promise.resolve(prompt.slice(0, maxTokens)),
  key: ({ headers }) => headers?.["x-chat-id"],
});

const middleware = lc.compactionMiddleware({ maxTokens, pin: (message) => message.id === "a" });
const agent = createAgent({ model: "openai:gpt-6.2-sol", middleware: [middleware] });
const { messages } = await agent.invoke({ messages: [] });
expectTypeOf(messages).not.toBeAny();
const history: BaseMessage[] = [];
const compacted = await compact(history, { format: lc.langchain, maxTokens });
expectTypeOf(compacted.messages).toEqualTypeOf<BaseMessage[]>();

const callModelInputFilter = agents.compactionFilter<{ chatId: string }>({
  maxTokens,
  key: ({ context }) => context?.chatId,
});
const typed = new Agent<{ chatId: string }>({ name: "A", tools: [agents.recallTool()] });
await new Runner({ callModelInputFilter }).run(typed, "Hello", { context: { chatId: "a" } });
