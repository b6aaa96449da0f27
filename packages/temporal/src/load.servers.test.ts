import { test } from "vitest";
import { finishesLongConversation, survivesChaos } from "./test-support/scenarios.js";

test("12 conversations outlive 3 killed workers and a crash of PostgreSQL", async ({ signal }) => {
  await survivesChaos({ conversations: 12, steps: 15, kills: 3, signal });
}, 300_000);

test("a conversation goes on past continue-as-new, and each run replays", async () => {
  await finishesLongConversation({ steps: 30, stepsPerRun: 20 });
});
