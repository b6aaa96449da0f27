import { Agent, MemorySession, OpenAIChatCompletionsModel, Runner } from "@openai/agents";
import { expect, test } from "vitest";
import { compactionFilter } from "../openai-agents.js";
import { agentFor } from "../test-support/openai-agents.js";
import { testPromises } from "../test-support/promises.js";
import { expectEachSummaryOnce, jsonStore, LIMIT, OPENING } from "../test-support/scenario.js";
import { isSummary, readPage, startModel, task } from "../test-support/scenario.js";

// One context for every run, as where it holds a database.
const context = {};

async function run(agent, callModelInputFilter, inputs: string[], options = {}) {
  const settings = { session: new MemorySession(), context, maxTurns: 300, ...options };
  let result;
  for (const input of inputs) {
    result = await new Runner({ callModelInputFilter }).run(agent, input, settings);
    await result.completed;
  }
  return result.finalOutput;
}

testPromises({
  create: compactionFilter,
  run: (server, line, steps, book) => run(agentFor(server), line, [OPENING, task(steps, book)]),
  runCold(server, steps) {
    const options = { ...LIMIT, summarize: true, key: "chat-1", ...jsonStore() };
    return run(agentFor(server), (args) => compactionFilter(options)(args), [OPENING, task(steps)]);
  },
});

test.for([false, true])(
  "leaves the user's own words in the session (stream: %s)",
  async (stream) => {
    const server = await startModel({ reasoning: true });
    const session = new MemorySession();
    const filter = compactionFilter({ maxTokens: 2500, summarize: true });
    await run(agentFor(server), filter, [task(40), task(2, "south")], { session, stream });
    const items = await session.getItems();
    expect(items[0]).toMatchObject({ role: "user", content: task(40) });
    expect(JSON.stringify(items)).not.toContain("windrow");
    expect(server.rejections).toEqual([]);
    expectEachSummaryOnce(server);
  },
);

test.for([0, 10, 40])(
  "stores an input that is too long as it was sent, after %i steps",
  async (steps) => {
    const server = await startModel();
    const session = new MemorySession();
    const paste = `Pasted: ${readPage({ book: "east", page: 1 }).repeat(20)} ${task(1, "south")}`;
    await run(agentFor(server), compactionFilter({ maxTokens: 2500 }), [task(steps), paste], {
      session,
    });
    const inputs = (await session.getItems()).filter(({ role }) => role === "user");
    expect(inputs.map(({ content }) => content)).toEqual([
      task(steps),
      expect.stringMatching(/^Pasted: [^]*characters clipped[^]*pages of south.$/),
    ]);
  },
);

test("a summary that is begun at a compaction is not shown the new recap among the old turns", async () => {
  let [compactions, release] = [0, () => {}];
  const server = await startModel({ summary: () => (compactions > 0 ? "" : "It goes on.") });
  const background: Promise<void>[] = [];
  const held = new Promise<void>((resolve) => (release = resolve));
  // A summary fails only after the second compaction, whose own has had to queue behind it.
  server.fetch = async (url, init) => {
    if (compactions > 0 && init.body.includes("summary alone.")) await held;
    return fetch(url, init);
  };
  const filter = compactionFilter({
    maxTokens: 2200,
    summarize: true,
    waitUntil: (promise) => background.push(promise),
    onReceipt: ({ compacted }) => void (compacted && ++compactions === 2 && release()),
  });
  await run(agentFor(server), filter, [task(20)]);
  await Promise.all(background);
  expect(server.rejections).toEqual([]);
  const summaries = server.requests.filter(isSummary);
  expect(summaries.length).toBeGreaterThan(2);
  for (const { steps, tokens } of summaries) {
    const turns = steps.filter(({ role }) => role !== "system");
    expect(turns.slice(1).filter(({ text }) => text.includes("<windrow-recap"))).toEqual([]);
    expect(tokens).toBeLessThanOrEqual(2200);
  }
});

test("works on the chat API", async () => {
  const server = await startModel({ contextWindow: 3000, recall: "northxxx" });
  const agent = agentFor(server, OpenAIChatCompletionsModel);
  const reply = await run(agent, compactionFilter({ maxTokens: 2500 }), [task(30)]);
  expect(reply).toContain("the watchword is northxxx");
  expect(server.counts).toMatchObject({ overflows: 0, rejections: 0 });
});

test("does not guess the provider of a summariser", async () => {
  const { model } = agentFor(await startModel());
  const callModelInputFilter = compactionFilter({ ...LIMIT, summarize: true });
  const runner = new Runner({ callModelInputFilter, modelProvider: { getModel: () => model } });
  await expect(runner.run(new Agent({ name: "A", model: "local" }), "Hi")).rejects.toThrow(
    /options.summarize is true, but the agent has only a model's name/,
  );
});
