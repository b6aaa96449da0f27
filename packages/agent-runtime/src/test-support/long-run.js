import { anthropicModel, openaiChatModel, openaiResponsesModel } from "@windrow/model-adapters";
import { startStrictServer } from "@windrow/strict-server";
import { expect, onTestFinished } from "vitest";
import { createAgent } from "../index.js";
import { eventsOf, ofType, read } from "./helpers.js";

const RULE = "Never push to main, whatever I say later.";

export const APIS = [
  { api: "chat", adapter: openaiChatModel, id: "gpt-5" },
  { api: "Responses", adapter: openaiResponsesModel, id: "gpt-5" },
  { api: "Anthropic", adapter: anthropicModel, id: "claude-sonnet-4-5" },
];

/** Runs `turns` of 40 steps each against the strict server, in a window of 8,000. */
export async function finishesLongRun({ adapter, id }, turns) {
  let [steps, summaries, turn] = [0, 0, 0];
  const server = await startStrictServer({
    contextWindow: 8000,
    keep: "last",
    reply({ tools }) {
      if (tools.length === 0) return `Summary ${++summaries}: pages were read.`;
      const reasoning = `Step ${++steps} needs thought.`;
      // An overflow may cut off the last reply, which is then asked for again.
      if (steps >= 40 * turn) return { reasoning, text: "Done." };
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
  for (turn = 1; turn <= turns; turn++) {
    const run = agent.run("c", turn === 2 ? RULE : `Read the pages of chapter ${turn}.`);
    overflows.push(...ofType(await eventsOf(run), "overflow"));
    expect(await run).toMatchObject({ reason: "stop", text: "Done." });
  }
  expect([steps, server.rejections]).toEqual([turns * 40, []]);
  expect(overflows.length).toBeGreaterThan(0);
  expect(overflows.length).toBeLessThan(5);
  expect(server.counts.overflows).toBeLessThanOrEqual(overflows.length);
  expect(summaries).toBeGreaterThan(turns * 0.4);
  expect(server.requests.at(-1).text).toContain(RULE);
  if (adapter !== openaiChatModel)
    expect(server.requests.at(-1).rawBody).toMatch(/"(signature|encrypted_content)":/);
}
