// Each fixture is a state as its version saved it, with the request that it then gave.
import { readFileSync } from "node:fs";
import { openaiChat } from "@windrow/messages";
import { expect, test } from "vitest";
import { createCompactor } from "../index.js";
import { busywork, scripted } from "../test-support/build.js";

const fixture = (version) =>
  JSON.parse(readFileSync(new URL(`../../fixtures/compactor-v${version}.json`, import.meta.url)));
const options = {
  format: openaiChat,
  maxTokens: 4000,
  count: (text) => Math.ceil(text.length / 4),
};

test("there is a fixture of the version that is saved now", () => {
  const { version } = createCompactor(options).state();
  expect(fixture(version).state.version).toBe(version);
});

test.each([1, 2])("version %i gives the same requests, saved again or not", async (version) => {
  const { history, state, request, options: more } = fixture(version);
  const compactor = createCompactor({ ...options, ...more, state });
  expect((await compactor.prepare(history)).messages).toEqual(request);

  const next = [
    { role: "assistant", content: "Done." },
    { role: "user", content: "Thanks" },
  ];
  for (const saved of [state, compactor.state()]) {
    const again = createCompactor({ ...options, ...more, state: saved });
    expect((await again.prepare([...history, ...next])).messages).toEqual([...request, ...next]);
  }
});

test.each([1, 2])("version %i keeps its summary and what an overflow taught", async (version) => {
  const { history, state } = fixture(version);
  const { summarize, prompts } = scripted();
  const compactor = createCompactor({ ...options, summarize, state });
  const { receipt } = await compactor.prepare([...history, ...openaiChat.write(busywork(9, 100))]);
  expect(receipt.compacted).toBe(true);
  expect(receipt.tokensAfter).toBeLessThan(1500);
  expect(prompts[0]).toContain("The early bays are full.");
  expect(prompts.join()).not.toContain("bay0.txt");
});
