import { anthropicModel, openaiChatModel, openaiResponsesModel } from "@windrow/model-adapters";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { startStrictServer } from "@windrow/strict-server";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createAgent, memoryStore } from "./index.js";
import { call, driveApart, read, textsIn } from "./test-support/helpers.js";

const order = z.object({ id: z.number(), note: z.string().default("none") });

test.each([
  [order, '{"id":7}', { id: 7, note: "none" }],
  [
    order,
    'Here it is:\n```json\n{"id":7,"note":"a ``` b"}\n```\nAnything else?',
    { id: 7, note: "a ``` b" },
  ],
  [z.array(z.string().transform(Number)), '["1"]', [1]],
  [z.null(), "null", null],
  [
    { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] },
    '{"ok":false}',
    { ok: false },
  ],
])("an answer becomes data, after any tool calls %#", async (output, text, expected) => {
  const agent = createAgent({
    model: scriptedModel([call("read", { page: 1 }), text]),
    tools: { read },
  });
  expect(await agent.run("c", "Go", { output })).toMatchObject({
    reason: "stop",
    text,
    output: expected,
  });
});

test("an answer that does not fit goes back with its fault, and none of that is history", async () => {
  const model = scriptedModel(["Seven.", '{"id":7}', '{"id":8}', "Plain."]);
  const agent = createAgent({ model });
  const output = order.refine(({ id }) => id % 2 === 0, "must be even");
  expect((await agent.run("c", "Go", { output })).output.id).toBe(8);
  expect(model.requests.map((request) => textsIn(request).at(-1))).toEqual(
    [/"required":\["id"\]/, /not JSON/, /must be even/].map((text) => expect.stringMatching(text)),
  );
  expect(textsIn({ messages: await agent.history("c") })).toEqual([
    "Go",
    "Seven.",
    '{"id":7}',
    '{"id":8}',
  ]);
  expect(await agent.run("c", "And?")).not.toHaveProperty("output");
  expect(model.requests.map(({ output }) => !!output)).toEqual([true, true, true, false]);
});

test.each([
  [openaiChatModel, "gpt-5", (body) => body.response_format.json_schema],
  [openaiResponsesModel, "gpt-5", (body) => body.text.format],
  [anthropicModel, "claude-sonnet-5-6", (body) => body.output_config.format],
])("the provider's own structured output is asked for %#", async (adapter, id, formatIn) => {
  const server = await startStrictServer({ reply: () => '{"id":7}' });
  onTestFinished(server.close);
  const model = adapter(id, { baseUrl: `${server.url}/v1`, apiKey: "test" });
  expect((await createAgent({ model }).run("c", "Go", { output: order })).output.id).toBe(7);
  expect(formatIn(server.requests[0].body).schema).toMatchObject({ required: ["id"] });
});

test("a local server may call tools at first, and enforces the schema on a second try", async () => {
  const reply = ({ body }) => (body.response_format ? '{"id":7}' : "Seven.");
  const server = await startStrictServer({ reply });
  onTestFinished(server.close);
  const model = openaiChatModel("qwen3:8b", { baseUrl: `${server.url}/v1`, contextWindow: 8000 });
  expect((await createAgent({ model }).run("c", "Go", { output: order })).output.id).toBe(7);
  expect(server.requests.map(({ body }) => body.tool_choice)).toEqual([undefined, "none"]);
});

test("the third bad answer ends the turn as failed, and the conversation goes on", async () => {
  const model = scriptedModel(() => "No.");
  const agent = createAgent({ model });
  const result = await agent.run("c", "Go", { output: order });
  expect(result).toMatchObject({
    reason: "failed",
    text: "No.",
    failure: { code: "invalid_output" },
  });
  expect([result.output, model.requests.length]).toEqual([undefined, 3]);
  expect((await agent.run("c", "Just talk.")).reason).toBe("stop");
});

test("the schema is in the log, so workers that never saw it keep to it", async () => {
  const [store, model] = [memoryStore(), scriptedModel(['{"id":"7"}', '{"id":7,"note":"x"}'])];
  const worker = () => createAgent({ model, store });
  await worker().send("c", "Go", { output: order });
  await driveApart(worker, "c");
  expect((await worker().result("c")).output).toEqual({ id: 7, note: "x" });
});

test.each([["text"], [null], [{ _def: {} }]])(
  "the schema %j is refused before anything is stored",
  async (output) => {
    const agent = createAgent({ model: scriptedModel([]) });
    await expect(agent.run("c", "Go", { output })).rejects.toThrow(/options.output: must be/);
    expect(await agent.history("c")).toEqual([]);
  },
);
