import { gemini, writeRequest } from "@windrow/messages";
import { expect, test } from "vitest";
import { defineModel, generate } from "./index.js";
import { collect, HELLO, serve, user, work } from "./test-support/setup.js";

/** An adapter for Gemini's own API, as an outsider would write it. */
async function connect(serverOptions, options = {}) {
  const server = await serve(serverOptions);
  async function* send({ messages, signal }) {
    const response = await fetch(`${server.url}/v1beta/models/gemini-3.8-flash:generateContent`, {
      method: "POST",
      body: JSON.stringify(writeRequest(gemini, messages)),
      signal,
    });
    if (!response.ok) throw { status: response.status, body: await response.text() };
    const [{ content, finishReason }] = (await response.json()).candidates;
    yield { type: "finish", message: gemini.read(content), finishReason };
  }
  return { server, model: defineModel("gemini-3.8-flash", send, options) };
}

test("an outside adapter runs a tool loop, and is retried", async () => {
  const reply = ({ index }) =>
    index === 0 ? { fault: "overloaded" } : { calls: [{ name: "read" }] };
  const { model, server } = await connect({ reply });
  const replies = await work(model, [user("Go")], 2);
  expect(replies.map(({ stopReason }) => stopReason)).toEqual(["tool_calls", "tool_calls"]);
  expect(server.counts).toMatchObject({ requests: 3, rejections: 0 });
});

test("its overflow has a kind and a limit", async () => {
  const { model } = await connect({ contextWindow: 200 });
  await expect(generate(model, { messages: [user("word ".repeat(500))] })).rejects.toMatchObject({
    kind: "context_overflow",
    limit: 200,
  });
});

test("its silence is a timeout", async () => {
  const { model } = await connect({ latencyMs: 500 }, { idleTimeoutMs: 20, maxRetries: 0 });
  await expect(generate(model, HELLO)).rejects.toMatchObject({ kind: "timeout" });
});

test("a stream that breaks off after some text is not tried again", async () => {
  const model = defineModel("gemini-3.8-flash", async function* () {
    yield { type: "text", text: "Half" };
  });
  const events = [];
  await expect(collect(model.stream(HELLO), events)).rejects.toMatchObject({ kind: "network" });
  expect(events).toEqual([{ type: "text", text: "Half" }]);
});
