import { anthropic } from "@windrow/messages";
import { expect, test } from "vitest";
import { countRequest, createCompactor } from "../index.js";
import { busywork, count, say, scripted, textOf, user } from "../test-support/build.js";

const options = { count, maxTokens: 3000 };
const history = [user("Go."), ...busywork(100)];

async function stateAfter(messages, more = {}) {
  const compactor = createCompactor({ ...options, ...more });
  await compactor.prepare(messages);
  return JSON.parse(JSON.stringify(compactor.state()));
}

test("a saved state pays for no summary twice, though cache marks and the system prompt change", async () => {
  const { summarize, prompts } = scripted();
  const mark = (messages, at) =>
    messages.with(at, {
      ...messages[at],
      content: messages[at].content.map((block) => ({
        ...block,
        cache_control: { type: "ephemeral" },
      })),
    });
  const written = anthropic.write(history);
  const state = await stateAfter(mark(written, 2), { format: anthropic, summarize });
  const paid = prompts.length;
  const compactor = createCompactor({ ...options, format: anthropic, summarize, state });
  const moved = mark(written, written.length - 1);
  const { messages } = await compactor.prepare(moved, { system: "It is Friday." });
  expect(paid).toBeGreaterThan(0);
  expect(prompts).toHaveLength(paid);
  expect(messages.at(-1)).toBe(moved.at(-1));
});

test("a leading system message may change", async () => {
  const state = await stateAfter([say("system", "It is Monday."), ...history]);
  const { receipt } = await createCompactor({ ...options, state }).prepare([
    say("system", "It is Friday."),
    ...history,
  ]);
  expect(receipt).toMatchObject({ compacted: false, warnings: [] });
});

test.each([
  ["edited", history.with(0, user("Stop."))],
  ["shorter", [user("Stop.")]],
])("a history that is %s starts afresh", async (_, other) => {
  const result = await createCompactor({ ...options, state: await stateAfter(history) }).prepare(
    other,
  );
  expect(result.receipt.warnings).toEqual([expect.stringContaining("afresh")]);
  expect(textOf(result.messages)).toContain("Stop.");
  expect(textOf(result.messages)).not.toContain("Go.");
});

test("reported usage corrects the counter, across a cold start", async () => {
  const first = createCompactor(options);
  await first.prepare(history.slice(0, 5));
  const second = createCompactor({ ...options, state: first.state() });
  second.reportUsage(4 * countRequest(history.slice(0, 5), options));
  const { messages, receipt } = await second.prepare(history.slice(0, 9));
  expect(receipt.compacted).toBe(true);
  expect(4 * countRequest(messages, options)).toBeLessThanOrEqual(3000);
});

test.each([
  [{ limit: 1000, requested: 2000 }, 1000],
  [{ limit: 1000 }, 1000],
  [undefined, 1700],
])(
  "after an overflow that states %j, requests stay under %i until the limit is changed",
  async (stated, most) => {
    const compactor = createCompactor(options);
    await compactor.prepare(history.slice(0, 13));
    compactor.reportOverflow(stated);
    for (let end = 13; end < 40; end += 2) {
      expect(
        countRequest((await compactor.prepare(history.slice(0, end))).messages, options),
      ).toBeLessThan(most);
    }
    expect((await compactor.prepare(history, { maxTokens: 100_000 })).receipt.compacted).toBe(
      false,
    );
  },
);

test("after an overflow, the summariser's prompts stay under the real limit too", async () => {
  const { summarize, prompts } = scripted();
  const compactor = createCompactor({ count, maxTokens: 100_000, summarize });
  const { receipt } = await compactor.prepare(history);
  compactor.reportOverflow({ limit: 3000, requested: receipt.tokensAfter });
  expect((await compactor.prepare(history)).receipt.summary.status).toBe("written");
  expect(Math.max(...prompts.map((prompt) => count(prompt)))).toBeLessThan(3000);
});

test("a state that is newer or damaged is refused by name", () => {
  expect(() => createCompactor({ ...options, state: { version: 3 } })).toThrow(
    "from a newer release",
  );
  expect(() => createCompactor({ ...options, state: { version: 1, plan: {} } })).toThrow(
    "options.state.plan.covers",
  );
});
