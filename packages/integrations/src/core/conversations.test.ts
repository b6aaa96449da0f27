import { setTimeout } from "node:timers/promises";
import type { Receipt } from "@windrow/compaction";
import { windrow, type Message } from "@windrow/messages";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { jsonStore, readPage } from "../test-support/scenario.js";
import { createCache } from "./cache.js";
import { checkOptions } from "./options.js";
import { createPlaces } from "./places.js";
import { startStep } from "./step.js";

const say = (role: Message["role"], text: string): Message => ({
  role,
  parts: [{ type: "text", text }],
});
const turns = (book: string, count: number, from = 0) =>
  Array.from({ length: count }, (_, index) => from + index).flatMap((page) => [
    say("assistant", readPage({ book, page })),
    say("user", `Now page ${page + 1} of ${book}.`),
  ]);
const chat = (book: string, count: number) => [say("user", "Hello."), ...turns(book, count)];

function setUp(more = {}) {
  const summarize = vi.fn(
    async (prompt: string) => `About ${[...new Set(prompt.match(/book\d/g))]}.`,
  );
  const receipts: Receipt[] = [];
  const onReceipt = (receipt: Receipt) => void receipts.push(receipt);
  const options = { maxTokens: 2000, summarizerWindow: 50_000, summarize, onReceipt, ...more };
  const places = createPlaces(options);
  async function start(history: Message[], call = {}) {
    const place = await places.find(undefined, () => history);
    return startStep(options, place, {
      history,
      format: windrow,
      modelId: "any",
      summarizers: { apart: () => summarize },
      ...call,
    });
  }
  async function send(history: Message[], call = {}) {
    const step = await start(history, call);
    const prepared = await step.prepare();
    await step.finish(undefined);
    return { ...prepared, receipt: receipts.at(-1)! };
  }
  return { start, send, summarize, receipts };
}

describe("with no key", () => {
  test("a conversation is sent nothing of another that began as it did", async () => {
    const order = fc.array(fc.nat(2), { minLength: 20, maxLength: 40 });
    await fc.assert(
      fc.asyncProperty(fc.nat(12), order, async (shared, order) => {
        const { send } = setUp();
        const histories = [1, 2, 3].map((n) => [
          ...chat("common", shared),
          say("user", `I am book${n}.`),
        ]);
        for (const index of order) {
          const own = `book${index + 1}`;
          const { messages, receipt } = await send(histories[index]);
          expect(new Set(JSON.stringify(messages).match(/book\d/g))).toEqual(new Set([own]));
          expect(receipt.warnings).toEqual([]);
          histories[index].push(...turns(own, 1, histories[index].length));
        }
      }),
      { numRuns: 10 },
    );
  });

  const marked = (message: Message) => ({
    ...message,
    parts: message.parts.map((part) => ({ ...part, native: { anthropic: { cache_control: {} } } })),
  });
  test.for<[string, (history: Message[], step: number) => Message[]]>([
    [
      "a system prompt with the time",
      (history, step) => [say("system", `It is ${step}:00.`), ...history],
    ],
    ["a reminder that is not kept", (history, step) => [...history, say("user", `Step ${step}.`)]],
    ["a moving cache mark", (history) => history.with(-2, marked(history.at(-2)!))],
  ])("it is known in spite of %s", async ([, change]) => {
    const { send, summarize } = setUp();
    for (const step of [20, 21, 22]) await send(change(chat("north", step), step));
    expect(summarize).toHaveBeenCalledTimes(1);
  });

  test("it is known after an edit of any message that is not folded", async () => {
    const { send, summarize } = setUp();
    const { lastFoldedIndex } = (await send(chat("north", 20))).receipt;
    for (const step of [21, 22]) await send(chat("north", step));
    const edited = chat("north", 21).with(-1, say("user", "No, go back."));
    expect((await send(edited)).receipt).toMatchObject({ lastFoldedIndex, warnings: [] });
    expect(summarize).toHaveBeenCalledTimes(1);
  });

  test("it is known after a reply is taken back", async () => {
    const { send, summarize } = setUp();
    for (const step of [20, 21, 22, 21]) await send(chat("north", step));
    expect(summarize).toHaveBeenCalledTimes(1);
  });

  test("the least recently used is forgotten, at the price of one summary", async () => {
    // Room for about five states, whatever size the recap makes them.
    const save = vi.fn();
    await setUp({ key: "a", load() {}, save }).send(chat("busy", 20));
    const memorySize = 5 * JSON.stringify(save.mock.lastCall![1]).length;
    const { send, summarize } = setUp({ memorySize });
    for (let n = 0; n < 20; n++) {
      await send(chat(`other${n}`, 20));
      await send(chat("busy", 20));
    }
    expect(summarize).toHaveBeenCalledTimes(21);
    expect((await send(chat("other0", 20))).receipt.summary.calls).toBe(1);
  });
});

test("the cache never holds more than its capacity, and holds the newest text that fits", () => {
  const writes = fc.array(
    fc.tuple(fc.constantFrom(..."abcdef"), fc.string({ maxLength: 30, size: "max" })),
  );
  fc.assert(
    fc.property(fc.nat(50), writes, (capacity, writes) => {
      const cache = createCache(capacity);
      for (const [key, text] of writes) {
        cache.set(key, text);
        expect(cache.get(key)).toBe(text.length < capacity ? text : undefined);
        const held = [..."abcdef"].flatMap((key) => cache.get(key)?.concat(key) ?? []);
        expect(held.join("").length).toBeLessThanOrEqual(capacity);
      }
    }),
  );
});

describe("with a key", () => {
  test("the summary is saved before a call that fails", async () => {
    const storage = { key: "chat-1", ...jsonStore() };
    const step = await setUp(storage).start(chat("north", 20));
    await expect(step.send(() => Promise.reject(new Error("Lost.")))).rejects.toThrow("Lost.");
    const cold = setUp(storage);
    expect(JSON.stringify((await cold.send(chat("north", 20))).messages)).toContain("About");
    expect(cold.summarize).not.toHaveBeenCalled();
  });

  test("another conversation's state is not used", async () => {
    const { send } = setUp({ key: "shared" });
    await send(chat("book1", 20));
    const { messages, receipt } = await send(chat("book2", 20));
    expect(JSON.stringify(messages)).not.toContain("book1");
    expect(receipt.warnings).toHaveLength(1);
  });

  test.for([
    ['{"version":1}', /parse it/],
    [{ version: 2, plan: 7 }, /damaged/],
    [{ version: 99 }, /newer release/],
  ])("a state that cannot be read costs one compaction and a warning: %o", async ([bad, cause]) => {
    const store = jsonStore();
    await store.save("a", bad);
    const { send, summarize } = setUp({ key: "a", ...store });
    expect((await send(chat("north", 20))).receipt.warnings).toEqual([
      expect.stringMatching(cause),
    ]);
    expect((await send(chat("north", 20))).receipt.warnings).toEqual([]);
    expect(summarize).toHaveBeenCalledTimes(1);
  });

  test("a summary that is written ahead reaches another process, which does not wait", async () => {
    const storage = { key: "chat-1", ...jsonStore(), maxTokens: 5000 };
    const summaries = [];
    for (let turn = 1; turn <= 60; turn++) {
      const background: Promise<void>[] = [];
      const summarize = () => setTimeout(5, `Up to turn ${turn}.`);
      const waitUntil = (promise) => background.push(promise);
      const { receipt } = await setUp({ ...storage, summarize, waitUntil }).send(
        chat("north", turn),
      );
      await Promise.all(background);
      if (receipt.compacted) summaries.push(receipt.summary);
    }
    expect(summaries.length).toBeGreaterThan(2);
    for (const summary of summaries) expect(summary).toMatchObject({ ahead: true, calls: 1 });
  });
});

test("an overflow is tried again four times, each time with less, and then thrown", async () => {
  const { start, receipts } = setUp({ maxTokens: 100_000 });
  const refusal = { status: 400, body: "prompt is too long" };
  const step = await start(chat("north", 60));
  await expect(step.send(() => Promise.reject(refusal))).rejects.toBe(refusal);
  const sizes = receipts.map(({ tokensAfter }) => tokensAfter);
  expect(sizes).toEqual([...new Set(sizes)].sort((a, b) => b - a));
  expect(sizes).toHaveLength(5);
});

test("the model's name chooses the estimate, unless the caller has", async () => {
  const history = [say("user", "4096 ".repeat(200))];
  const sizeFor = async (modelId: string, options = {}) =>
    (await setUp(options).send(history, { modelId })).receipt.tokensAfter;
  // Qwen spells a number digit by digit.
  expect(await sizeFor("qwen3:8b")).toBeGreaterThanOrEqual(1000);
  expect(await sizeFor("gpt-4o")).toBeLessThan(1000);
  expect(await sizeFor("my-deployment", { model: "qwen3" })).toBe(await sizeFor("qwen3:8b"));
  expect(await sizeFor("qwen3:8b", { family: "openai" })).toBeLessThan(1000);
});

test("a summary that the loop's own limit cuts short is asked for again, apart", async () => {
  const inContext = vi.fn(
    async (_, { onUsage }) => (onUsage({ inputTokens: 9, outputTokens: 20 }), "Cut"),
  );
  const summarizers = { apart: () => async () => "All of it.", inContext };
  const { send } = setUp({ summarize: true });
  let sent;
  for (let turn = 1; !sent?.receipt.compacted; turn++) {
    sent = await send(chat("north", turn), { summarizers, replyLimit: 20 });
  }
  expect(inContext).toHaveBeenCalledTimes(1);
  expect(JSON.stringify(sent.messages)).toContain("All of it.");
});

test("the reply's room comes off a window that the caller states", async () => {
  const { send } = setUp({ maxTokens: 100_000, contextWindow: 8000 });
  const { receipt } = await send(chat("north", 1), { replyLimit: 3000 });
  expect(receipt.maxTokens).toBeLessThanOrEqual(5000);
});

test("with no onReceipt, a mistaken option is logged by name, once", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { send } = setUp({ onReceipt: undefined, summarise: true, summarize: "true" });
  for (const turns of [1, 2]) await send(chat("north", turns));
  expect(warn.mock.calls.flat()).toEqual([
    expect.stringContaining("options.summarise"),
    expect.stringContaining("options.summarize was ignored"),
  ]);
});

test.for([
  [{ maxTokens: "8000" }, /options.maxTokens/],
  [{ key: "" }, /options.key/],
  [{ key: 7 }, /options.key/],
  [{ key: "a", load() {} }, /together/],
  [{ load() {}, save() {} }, /options.key/],
  [{ onReceipt: true }, /options.onReceipt/],
  [{ memorySize: NaN }, /options.memorySize/],
])("refuses %o at once", ([options, message]) => {
  expect(() => checkOptions({ maxTokens: 8000, ...options })).toThrow(message);
});
