import { ChatAnthropic } from "@langchain/anthropic";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { expect, vi } from "vitest";
import { compactionMiddleware, recallTool } from "../langchain.js";
import {
  LIMIT,
  OPENING,
  READ,
  readPage,
  settingsFor,
  SYSTEM,
  task,
  type Server,
} from "./scenario.js";

// LangChain would download a tokenizer to count a streamed reply.
vi.spyOn(ChatOpenAI.prototype, "getNumTokens").mockResolvedValue(0);

export const tools = [tool(readPage, READ), recallTool()];
export const thread = { configurable: { thread_id: "chat-1" }, recursionLimit: 1000 };
export const ask = (content: string) => ({ messages: [{ role: "user", content }] });

export function openai(server: Server, fields = {}) {
  const configuration = settingsFor(server);
  return new ChatOpenAI({
    model: "gpt-4o",
    apiKey: "none",
    maxRetries: 0,
    configuration,
    ...fields,
  });
}

export function claude(server: Server, fields = {}) {
  const settings = { apiKey: "none", anthropicApiUrl: server.url, maxTokens: 900, maxRetries: 0 };
  return new ChatAnthropic({
    clientOptions: { fetch: server.fetch },
    model: "claude-sonnet-5-5",
    thinking: { type: "adaptive" },
    ...settings,
    ...fields,
  });
}

export async function run(model, middleware, steps: number, book?: string) {
  const agent = createAgent({ model, tools, systemPrompt: SYSTEM, middleware });
  const opening = await agent.invoke(ask(OPENING));
  const messages = [...opening.messages, ...ask(task(steps, book)).messages];
  const result = await agent.invoke({ messages }, { recursionLimit: 1000 });
  expect(Object.keys(result)).toEqual(["messages"]);
  expect(result.messages[4].content).toBe(readPage({ book: book ?? "north", page: 1 }));
  return result.messages.at(-1).text;
}

/** A new agent for each step, which has nothing but the serialised checkpoint. */
export async function runFromCheckpoints(server: Server, steps: number, limit = LIMIT) {
  const [checkpointer, model] = [new MemorySaver(), openai(server)];
  const step = (input) =>
    createAgent({
      ...{ model, tools, systemPrompt: SYSTEM, checkpointer },
      middleware: [compactionMiddleware({ ...limit, summarize: true })],
    }).invoke(input, { ...thread, interruptAfter: ["tools"], durability: "exit" });
  await step(ask(OPENING));
  let state = await step(ask(task(steps)));
  while (state.messages.at(-1).type === "tool") state = await step(null);
  expect((await checkpointer.get(thread))!.channel_values._windrow).toMatchObject({ version: 2 });
  return state.messages.at(-1).text;
}

const MODELS = {
  chat: openai,
  responses: (server: Server) => openai(server, { model: "gpt-6.2-sol", useResponsesApi: true }),
  anthropic: (server: Server) => claude(server, { thinking: undefined }),
};

export const chat = {
  create: compactionMiddleware,
  apis: Object.keys(MODELS),
  retries: true,
  stores: false,
  async say(server: Server, line, { api, history, text }) {
    const agent = createAgent({ model: MODELS[api](server), tools, middleware: [line] });
    const input = { messages: [...history, ...ask(text).messages] };
    const { messages } = await agent.invoke(input, { recursionLimit: 1000 });
    return { history: messages, reply: messages.at(-1).text };
  },
};
