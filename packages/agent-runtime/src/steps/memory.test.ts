import { scriptedModel } from "@windrow/model-adapters/testing";
import { expect, test } from "vitest";
import { createAgent, memoryStore } from "../index.js";
import {
  anyInput,
  call,
  eventsOf,
  ofType,
  prose,
  read,
  resultsIn,
  textsIn,
} from "../test-support/helpers.js";

test("autoRecall adds what a message asks about, keeps it in place, and adds nothing to thanks", async () => {
  const fact = "The Zurbaran invoice was paid by cheque 7316.";
  const model = scriptedModel(() => "Noted.");
  const [store, options] = [memoryStore(), { model, summarizer: false, maxInputTokens: 3000 }];
  const filler = Array.from({ length: 40 }, (_, turn) => [
    { role: "user", parts: [{ type: "text", text: `Question ${turn}` }] },
    { role: "assistant", parts: [{ type: "text", text: prose(turn, 20) }] },
  ]).flat();
  const found = [
    { role: "user", parts: [{ type: "text", text: "Read it." }] },
    { role: "assistant", parts: [{ type: "tool-call", id: "a", name: "read", input: "{}" }] },
    {
      role: "tool",
      parts: [
        { type: "tool-result", id: "a", output: `${prose(0, 30)}\n\n${fact}\n\n${prose(0, 30)}` },
      ],
    },
  ];
  const [plain, recalling] = [false, true].map((autoRecall) =>
    createAgent({ ...options, store, autoRecall }),
  );
  await plain.import("c", [...found, ...filler]);
  const sentAfter = (agent, text) =>
    agent.run("c", text).then(() => textsIn(model.requests.at(-1)));

  await plain.compact("c");
  expect((await sentAfter(recalling, "Thanks!")).at(-1)).toBe("Thanks!");
  const asked = await sentAfter(recalling, "How was the Zurbaran invoice paid?");
  expect(asked.at(-1)).toMatch(/earlier text[^]*cheque 7316/);
  expect((await sentAfter(recalling, "Thanks!")).slice(0, asked.length)).toEqual(asked);
  expect(textsIn({ messages: await plain.history("c") }).join()).not.toContain("earlier text");
  await plain.compact("c");
  const compacted = (await sentAfter(recalling, "Thanks!")).join();
  expect(compacted).toContain("How was the Zurbaran invoice paid?");
  expect(compacted).not.toContain("earlier text");
});

test("an app's own recall keeps its name, and ours takes another", async () => {
  const script = [
    call("read", { page: 7, lines: 5000 }),
    call("recall"),
    call("recall_history", { query: "4123" }),
    "Done.",
  ];
  const model = scriptedModel(script);
  await createAgent({
    model,
    tools: { read, recall: { input: anyInput, run: () => "Recalled 3 cars." } },
  }).run("c", "Go");
  expect(resultsIn(model.requests.at(-1)).map(({ output }) => output)).toEqual([
    expect.stringContaining("recall_history"),
    "Recalled 3 cars.",
    expect.stringContaining("Line 4123 "),
  ]);
});

test("a huge result is not read again at later turns, and requests still extend each other", async () => {
  const inner = memoryStore();
  let largest = 0;
  const measured = (result) => (
    (largest = Math.max(largest, JSON.stringify(result).length)),
    result
  );
  const store = { ...inner, readLatest: (ref) => inner.readLatest(ref).then(measured) };
  const model = scriptedModel([call("read", { page: 1, lines: 30_000 }), "Read.", "Yes."]);
  const agent = createAgent({ model, store, tools: { read } });
  expect(ofType(await eventsOf(agent.run("c", "Go")), "compaction")).toEqual([]);
  await agent.run("c", "Sure?");
  expect(largest).toBeLessThan(20_000);
  expect(model.requests[2].messages.slice(0, 3)).toEqual(model.requests[1].messages);
  expect(resultsIn({ messages: await agent.history("c") })[0].output).toBe(prose(1, 30_000));
});

test("the estimate is that of the model's name", async () => {
  const stepsFor = async (id) => {
    const agent = createAgent({ model: scriptedModel([], { id }), maxInputTokens: 3000 });
    await agent.send("c", "1234567890".repeat(400));
    return (await agent.next("c"))[0].type;
  };
  // Qwen spells a number digit by digit.
  expect([await stepsFor("gpt-5"), await stepsFor("qwen3:8b")]).toEqual(["model", "compact"]);
});

test("agents that count differently do not share their counts", async () => {
  const stored = memoryStore();
  await createAgent({ model: scriptedModel(["Fine."]), store: stored }).run("c", prose(1, 50));
  await createAgent({ model: scriptedModel([]), store: stored }).send("c", "And?");
  // A store that gives every reader the same objects.
  const latest = await stored.readLatest({ tenantId: "local", conversationId: "c" });
  const store = { ...stored, readLatest: async () => latest };
  const next = async (count) =>
    (await createAgent({ model: scriptedModel([], { id: "new" }), store, count }).next("c"))[0]
      .type;
  expect([await next(() => 1), await next((text) => text.length * 9)]).toEqual([
    "model",
    "compact",
  ]);
});
