import { Agent, MemorySession, Runner, tool } from "@openai/agents";
import { OpenAIChatCompletionsModel, OpenAIResponsesModel } from "@openai/agents";
import OpenAI from "openai";
import { compactionFilter, recallTool } from "../openai-agents.js";
import { READ, readPage, settingsFor, SYSTEM, type Server } from "./scenario.js";

export const read = tool({ ...READ, parameters: READ.schema, execute: readPage });

export function agentFor(server: Server, Model = OpenAIResponsesModel, fields = {}) {
  // Newer models call tools only on the Responses API.
  const name = Model === OpenAIResponsesModel ? "gpt-6.2-sol" : "gpt-4o";
  const model = new Model(new OpenAI({ ...settingsFor(server), maxRetries: 0 }), name);
  const tools = [read, recallTool()];
  return new Agent({ name: "Auditor", instructions: SYSTEM, model, tools, ...fields });
}

const MODELS = { chat: OpenAIChatCompletionsModel, responses: OpenAIResponsesModel };

export const chat = {
  create: compactionFilter,
  apis: Object.keys(MODELS),
  retries: false,
  stores: true,
  async say(server: Server, callModelInputFilter, { api, history, text }) {
    const session = new MemorySession({ initialItems: history });
    const agent = agentFor(server, MODELS[api]);
    const result = await new Runner({ callModelInputFilter }).run(agent, text, {
      session,
      maxTurns: 50,
    });
    return { history: await session.getItems(), reply: result.finalOutput };
  },
};
