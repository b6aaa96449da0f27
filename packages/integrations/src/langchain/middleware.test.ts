import { MemorySaver } from "@langchain/langgraph";
import { createAgent, createMiddleware, providerStrategy, toolStrategy } from "langchain";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { compactionMiddleware } from "../langchain.js";
import {
  ask,
  claude,
  openai,
  run,
  runFromCheckpoints,
  thread,
  tools,
} from "../test-support/langchain.js";
import { testPromises } from "../test-support/promises.js";
import { expectLongRun, isSummary, LIMIT, readPage, startModel } from "../test-support/scenario.js";

testPromises({
  create: compactionMiddleware,
  run: (server, line, steps, book) => run(openai(server), line ? [line] : [], steps, book),
  runCold(server, steps) {
    const anew = () => compactionMiddleware({ ...LIMIT, summarize: true });
    const wrapModelCall = (request, handler) => anew().wrapModelCall!(request, handler);
    return run(openai(server), [{ ...anew(), wrapModelCall }], steps);
  },
});

test("warns once each that key, load and save have no effect", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const storage = { key: "a", load: vi.fn(), save: vi.fn() };
  const middleware = compactionMiddleware({ maxTokens: 100_000, ...storage });
  expect(await run(openai(await startModel()), [middleware], 2)).toBe("Done.");
  expect(warn.mock.calls.flat()).toEqual(
    Object.keys(storage).map((name) => expect.stringContaining(`options.${name} was ignored`)),
  );
});

test("goes on from a serialised checkpoint, with a new agent at every step", async () => {
  const server = await startModel();
  expect(await runFromCheckpoints(server, 30, { maxTokens: 2500 })).toBe("Done.");
  expectLongRun(server, 30);
});

test.for([
  ["Claude", claude],
  ["Claude, streamed", (server) => claude(server, { streaming: true })],
  ["Claude, in standard blocks", (server) => claude(server, { outputVersion: "v1" })],
  ["Claude, with a config", (server) => claude(server).withConfig({ tags: ["mine"] })],
  ["Responses", (server) => openai(server, { model: "gpt-5", useResponsesApi: true })],
] as const)("keeps reasoning valid: %s", async ([, model]) => {
  const server = await startModel({ reasoning: true, contextWindow: 4000 });
  expect(await run(model(server), [compactionMiddleware({ maxTokens: 3000 })], 18)).toBe("Done.");
  expect(server.counts).toMatchObject({ overflows: 0, rejections: 0 });
  expect(server.requests.at(-1)!.text).toContain("windrow");
  expect(server.requests.at(-1)!.rawBody).toMatch(/drop_block|"type":"reasoning"/);
});

test.for([openai, claude])("retries an overflow once and remembers it: %#", async (model) => {
  const server = await startModel({ contextWindow: 4000 });
  expect(await run(model(server), [compactionMiddleware({ maxTokens: 100_000 })], 18)).toBe(
    "Done.",
  );
  expect(server.counts).toMatchObject({ overflows: 1, rejections: 0 });
});

test("learns from usage that the model counts twice as much", async () => {
  const server = await startModel({ tokenMultiplier: 2, contextWindow: 4000 });
  expect(await run(openai(server), [compactionMiddleware({ maxTokens: 3500 })], 15)).toBe("Done.");
  expect(server.counts.overflows).toBe(0);
});

const longChat = () =>
  Array.from({ length: 41 }, (_, page) => ({
    role: page % 2 ? "assistant" : "user",
    content: page % 2 ? readPage({ book: "north", page }) : `And page ${page + 1}?`,
  }));
const summarize = () => vi.fn(async () => "The audit goes on.");

test("pays for one summary where another middleware calls the model twice", async () => {
  const server = await startModel();
  const twice = createMiddleware({
    name: "Twice",
    wrapModelCall: async (request, handler) => (await handler(request), handler(request)),
  });
  const options = { maxTokens: 3000, summarizerWindow: 50_000, summarize: summarize() };
  const agent = createAgent({
    model: openai(server),
    tools,
    middleware: [twice, compactionMiddleware(options)],
  });
  expect((await agent.invoke({ messages: longChat() })).messages).toHaveLength(42);
  expect(options.summarize).toHaveBeenCalledTimes(1);
});

test.for([providerStrategy, toolStrategy])(
  "checkpoints beside a structured response: %#",
  async (strategy) => {
    const server = await startModel({
      reply: ({ tools: [first] }) =>
        first ? { calls: [{ name: first.name, input: { ok: true } }] } : '{"ok":true}',
    });
    const options = { maxTokens: 3000, summarizerWindow: 50_000, summarize: summarize() };
    const checkpointer = new MemorySaver();
    const invoke = (input) =>
      createAgent({
        ...{ model: openai(server), checkpointer, middleware: [compactionMiddleware(options)] },
        responseFormat: strategy(z.object({ ok: z.boolean() })),
      }).invoke(input, thread);
    const first = await invoke({ messages: longChat() });
    expect(first.structuredResponse).toEqual({ ok: true });
    expect(first.messages).toHaveLength(strategy === toolStrategy ? 44 : 42);
    await invoke(ask("Again?"));
    expect(options.summarize).toHaveBeenCalledTimes(1);
    expect(server.counts).toMatchObject({ requests: 2, rejections: 0 });
  },
);

test("keeps the summary out of the stream of messages", async () => {
  const server = await startModel();
  const middleware = [compactionMiddleware({ maxTokens: 3000, summarize: true })];
  const agent = createAgent({ model: claude(server), tools, middleware });
  let streamed = "";
  for await (const [chunk] of await agent.stream(
    { messages: longChat() },
    { streamMode: "messages" },
  )) {
    streamed += chunk.text;
  }
  expect(server.requests.some(isSummary)).toBe(true);
  expect(streamed).toBe("Tell me more.");
});
