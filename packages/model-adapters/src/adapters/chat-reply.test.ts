import { openaiChat } from "@windrow/messages";
import { expect, test } from "vitest";
import { generate } from "../index.js";
import { HELLO, replaying, sse } from "../test-support/setup.js";

function read(deltas: object[], finish_reason: string | null = "stop") {
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ finish_reason }] },
  ];
  // Byte by byte, so that characters are split too.
  const bytes = Buffer.from(sse(...chunks, "[DONE]").join(""));
  return generate(
    replaying(
      "chat",
      [...bytes].map((byte) => Uint8Array.of(byte)),
    ),
    HELLO,
  );
}
const call = (index, id, name, input) => ({
  tool_calls: [{ index, id, function: { name, arguments: input } }],
});

test.each([
  [
    "interleaved",
    [
      call(0, "x", "a", '{"n":'),
      call(1, "y", "b", "{"),
      call(0, null, null, '"é"}'),
      call(1, "", "", "}"),
    ],
  ],
  [
    "all at index 0",
    [call(0, "x", "a", '{"n":'), call(0, "x", "a", '"é"}'), call(0, "y", "b", "{}")],
  ],
  [
    "with no index",
    [
      call(undefined, "x", "a", '{"n":'),
      call(undefined, "", "", '"é"}'),
      call(undefined, "y", "b", ""),
    ],
  ],
  ["with no index or id", [call(undefined, "", "a", '{"n":"é"}'), call(undefined, "", "b", "{}")]],
  ["with one id twice", [call(0, "x", "a", '{"n":"é"}'), call(1, "x", "b", "{}")]],
  ["with input as an object", [call(0, "x", "a", { n: "é" }), call(1, "y", "b", null)]],
])("calls %s", async (_, deltas) => {
  const { message, stopReason, usage } = await read(deltas);
  expect(message.parts).toMatchObject([
    { name: "a", input: '{"n":"é"}' },
    { name: "b", input: "{}" },
  ]);
  expect(new Set(message.parts.map(({ id }) => id).filter(Boolean)).size).toBe(2);
  expect([stopReason, usage]).toEqual(["tool_calls", undefined]);
});

test("OpenRouter's reasoning is joined, and goes back with its signatures", async () => {
  const text = { type: "reasoning.text", index: 0, format: "anthropic-claude-v1" };
  const sealed = { type: "reasoning.encrypted", index: 0, data: "abc" };
  const pieces = [
    { ...text, text: "One " },
    { ...text, text: "two" },
    { ...text, signature: "sig" },
    sealed,
    sealed,
  ];
  const { message } = await read([
    ...pieces.map((piece) => ({ reasoning_details: [piece] })),
    { content: "Hi" },
  ]);
  expect(openaiChat.write([message])[0].reasoning_details).toEqual([
    { ...text, text: "One two", signature: "sig" },
    sealed,
    sealed,
  ]);
});

test.each([
  ["model_length", "context_overflow"],
  ["insufficient_system_resource", "server"],
  [null, "invalid_response"],
])("the finish reason %s is an error", async (reason, kind) => {
  await expect(read([{ content: "Hi" }], reason)).rejects.toMatchObject({ kind });
});
