import { test } from "vitest";
import { finishesLongConversation, survivesChaos } from "./test-support/scenarios.js";

const HOUR = 3_600_000;

test(
  "200 conversations of 50 steps outlive 20 killed workers and a crash of PostgreSQL",
  { timeout: HOUR },
  async ({ signal }) => {
    console.log(await survivesChaos({ conversations: 200, steps: 50, kills: 20, signal }));
  },
);

test("a conversation of 2,000 steps finishes", { timeout: HOUR }, async () => {
  console.log(await finishesLongConversation({ steps: 2000 }));
});
