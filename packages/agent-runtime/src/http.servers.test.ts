import { modelFromId } from "@windrow/model-adapters";
import { startLlamaServer } from "@windrow/strict-server/llama";
import { expect, onTestFinished, test } from "vitest";
import { createAgent } from "./index.js";
import { eventsOf, ofType, prose } from "./test-support/helpers.js";
import { APIS, finishesLongRun } from "./test-support/long-run.js";

test.each(APIS)("$api: 400 steps in a window of 8,000", (api) => finishesLongRun(api, 10));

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
