import { expect, test } from "vitest";
import { compact, createCompactor } from "./index.js";
import { user } from "./test-support/build.js";

const history = [user("Hello.")];

test.each([
  [
    { summarise: async () => "" },
    "options.summarise is not an option here, and was ignored. Did you mean summarize?",
  ],
  [{ tool_rules: {} }, "Did you mean toolRules?"],
  [{ keepLast: 3 }, "options.keepLast is not an option here, and was ignored."],
  [{ force: "no" }, "options.force should be a boolean, but its type is string."],
  [{ toolRules: { read: "keep" } }, "options.toolRules.read should be an object"],
  [
    { toolRules: { read: { kep: true } } },
    "options.toolRules.read.kep is not an option here, and was ignored. Did you mean keep?",
  ],
  [{ toolRules: ["read"] }, "options.toolRules should be a plain object."],
  [{ summarizeInContext: async () => "" }, "needs options.summarize"],
])("%o gets a warning that names it", async (mistake, warning) => {
  const options = { maxTokens: 1000, ...mistake };
  const results = [
    await compact(history, options),
    await createCompactor(options).prepare(history),
    await createCompactor({ maxTokens: 1000 }).prepare(history, mistake),
  ];
  for (const { receipt } of results) {
    expect(receipt.warnings).toEqual([expect.stringContaining(warning)]);
  }
});

test("a compactor's own option is a mistake only for compact", async () => {
  const options = { maxTokens: 1000, autoRecall: true, state: null, other: undefined };
  expect((await createCompactor(options).prepare(history)).receipt.warnings).toEqual([]);
  expect((await compact(history, options)).receipt.warnings).toEqual([
    expect.stringContaining("autoRecall"),
  ]);
});
