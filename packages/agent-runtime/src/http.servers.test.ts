import {
  anthropicModel,
  modelFromId,
  openaiChatModel,
  openaiResponsesModel,
} from "@windrow/model-adapters";
import { startStrictServer } from "@windrow/strict-server";
import { startLlamaServer } from "@windrow/strict-server/llama";
import { expect, onTestFinished, test } from "vitest";
import { createAgent } from "./index.js";
import { eventsOf, ofType, prose, read } from "./test-support/helpers.js";

const RULE = "Never push to main, whatever I say later.";

test.each([
  ["chat", openaiChatModel, "gpt-5"],
  ["Responses", openaiResponsesModel, "gpt-5"],
  ["Anthropic", anthropicModel, "claude-sonnet-4-5"],
])("%s: 2,000 steps in a window of 8,000", { timeout: 600_000 }, async (_, adapter, id) => {
  let [steps, summaries] = [0, 0];
  const server = await startStrictServer({
    contextWindow: 8000,
    keep: "last",
    reply({ tools }) {
      if (tools.length === 0) return `Summary ${++summaries}: pages were read.`;
      const reasoning = `Step ${++steps} needs thought.`;
      if (steps % 40 === 0) return { reasoning, text: "Done." };
      const lines = steps % 97 === 0 ? 2000 : 1 + (steps % 7);
      const calls = Array.from({ length: 1 + (steps % 3) }, (_, n) => ({
        name: "read",
        input: { page: steps + n, lines },
      }));
      return { reasoning, calls };
    },
  });
  onTestFinished(server.close);
  // It claims more than it has, so that the run starts with a real overflow.
  const model = adapter(id, {
    baseUrl: `${server.url}/v1`,
    apiKey: "test",
    contextWindow: 16_000,
    maxOutputTokens: 1000,
  });
  const agent = createAgent({ model, system: "Read pages.", tools: { read } });

  // Counted here, since the server takes a request that fits and then has no room to finish its reply.
  const overflows = [];
  for (let turn = 1; turn <= 50; turn++) {
    const run = agent.run("c", turn === 2 ? RULE : `Read the pages of chapter ${turn}.`);
    overflows.push(...ofType(await eventsOf(run), "overflow"));
    expect(await run).toMatchObject({ reason: "stop", text: "Done." });
  }
  expect([steps, server.rejections]).toEqual([2000, []]);
  expect(overflows.length).toBeGreaterThan(0);
  expect(overflows.length).toBeLessThan(5);
  expect(server.counts.overflows).toBeLessThanOrEqual(overflows.length);
  expect(summaries).toBeGreaterThan(20);
  expect(server.requests.at(-1).text).toContain(RULE);
  if (adapter !== openaiChatModel)
    expect(server.requests.at(-1).rawBody).toMatch(/"(signature|encrypted_content)":/);
});

test(
  "a chat on llama.cpp goes through an overflow and a compaction",
  { timeout: 600_000 },
  async () => {
    const server = await startLlamaServer({ contextWindow: 4096 });
    onTestFinished(server.stop);
    const model = modelFromId("llamacpp/tiny", {
      baseUrl: `${server.url}/v1`,
      contextWindow: 32_000,
      maxOutputTokens: 16,
    });
    const agent = createAgent({ model });
    const events = [];
    for (let turn = 0; turn < 10; turn++)
      events.push(...(await eventsOf(agent.run("c", prose(turn, 20)))));

    expect(ofType(events, "overflow")).toMatchObject([{ window: 4096 }]);
    expect(ofType(events, "compaction").length).toBeGreaterThan(1);
    expect(
      ofType(events, "end").filter(({ reason }) => ["stop", "length"].includes(reason)),
    ).toHaveLength(10);
  },
);
