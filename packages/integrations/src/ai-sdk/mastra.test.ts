import { Agent } from "@mastra/core/agent";
import { tool, wrapLanguageModel } from "ai";
import { expect, test } from "vitest";
import { z } from "zod";
import { compactionMiddleware, recallTool } from "../ai-sdk.js";
import { MODELS, tools } from "../test-support/ai-sdk.js";
import { startModel, SYSTEM, task } from "../test-support/scenario.js";

function agentFor(server, ownTools = tools, api = "chat") {
  const middleware = compactionMiddleware({ maxTokens: 3000 });
  const model = wrapLanguageModel({ model: MODELS[api](server), middleware });
  return new Agent({
    id: "auditor",
    name: "Auditor",
    instructions: SYSTEM,
    model,
    tools: ownTools,
  });
}

test.for([
  ["generate", "chat"],
  ["stream", "anthropic"],
])("recall finds what Mastra does not show the tool: %s on %s", async ([method, api]) => {
  const server = await startModel({
    recall: "northxxx southxxx",
    contextWindow: 40_000,
    reasoning: true,
  });
  const agent = agentFor(server, tools, api);
  const [north, south] = await Promise.all(
    ["north", "south"].map(
      async (book) => (await agent[method](task(16, book), { maxSteps: 30 })).text,
    ),
  );
  expect(north).toContain("the watchword is northxxx");
  expect(south).toContain("the watchword is southxxx");
  expect(north).not.toContain("south");
  expect(south).not.toContain("north");
  expect(server.rejections).toEqual([]);
});

test("the app's own recall keeps its name and its results", async () => {
  const own = tool({
    inputSchema: z.object({ query: z.string() }),
    execute: () => "From the app.",
  });
  const both = { read: tools.read, recall: own, search_history: recallTool() };
  for (const [recallName, answer] of [
    ["recall", "From the app."],
    ["search_history", "the watchword is northxxx"],
  ]) {
    const server = await startModel({ recall: "northxxx", recallName });
    expect((await agentFor(server, both).generate(task(16), { maxSteps: 30 })).text).toContain(
      answer,
    );
    expect(server.requests.at(-2)!.text).toContain("search_history");
  }
});
