import fc from "fast-check";
import { get_encoding } from "tiktoken";
import { describe, expect, test } from "vitest";
import { countRequest, problemsIn } from "./index.js";
import { assistant, user } from "./test-support/client.js";

const rules = (...args) => problemsIn(...args).map(({ rule }) => rule);

const gemini = {
  go: { role: "user", parts: [{ text: "Go" }] },
  calls: (count, extra) => ({
    role: "model",
    parts: Array(count).fill({ functionCall: { name: "f" }, ...extra }),
  }),
  results: (count) => ({
    role: "user",
    parts: Array(count).fill({ functionResponse: { name: "f", response: {} } }),
  }),
};

describe("Gemini", () => {
  const { go, calls, results } = gemini;
  const said = { role: "model", parts: [{ text: "Hi" }] };
  test.each([
    ["two rounds", [go, calls(2), results(2), calls(1), results(1)], []],
    ["a leading call", [calls(1), results(1)], ["call-order"]],
    ["a call after a model turn", [go, said, calls(1), results(1)], ["call-order"]],
    ["too few responses", [go, calls(2), results(1)], ["missing-result"]],
    ["too many responses", [go, calls(1), results(2)], ["orphan-result"]],
    ["a response without a call", [go, said, results(1)], ["orphan-result"]],
    ["no parts", [go, calls(0)], ["empty-message"]],
  ])("%s", (_, contents, expected) => expect(rules("gemini", { contents })).toEqual(expected));

  test("signatures are needed since the last user text", () => {
    const check = (...contents) => rules("gemini", contents, { thoughtSignatures: true });
    expect(check(go, calls(1), results(1))).toEqual(["missing-signature"]);
    expect(check(go, calls(1), results(1), go)).toEqual([]);
    expect(check(go, calls(1, { thoughtSignature: "s" }), results(1))).toEqual([]);
  });
});

test.each([
  [
    "openai-chat",
    user("Go"),
    { role: "assistant", tool_calls: [{ id: "a", function: { name: "f", arguments: "{}" } }] },
  ],
  [
    "openai-responses",
    user("Go"),
    { type: "function_call", call_id: "a", name: "f", arguments: "{}" },
  ],
  ["anthropic", user("Go"), assistant([{ type: "tool_use", id: "a", name: "f", input: {} }])],
  ["gemini", gemini.go, gemini.calls(1)],
])("%s: only a last call may be pending, and only on request", (api, go, call) => {
  expect(rules(api, [go, call])).toEqual(["missing-result"]);
  expect(rules(api, [go, call], { allowPendingCalls: true })).toEqual([]);
  expect(rules(api, [go, call, go], { allowPendingCalls: true })).toEqual(["missing-result"]);
  // The request, two messages with their roles, "Go", and the call with its name and arguments.
  expect(countRequest(api, [go, call])).toBe(3 + 4 + 4 + 1 + 5);
  expect(rules(api, { prompt: "Go" })).toEqual(["malformed"]);
});

test("the example in OpenAI's cookbook counts 101 tokens", () => {
  const properties = {
    location: { type: "string", description: "The city and state, e.g. San Francisco, CA" },
    unit: {
      type: "string",
      description: "The unit of temperature to return",
      enum: ["celsius", "fahrenheit"],
    },
  };
  const description = "Get the current weather in a given location";
  const messages = [
    {
      role: "system",
      content: "You are a helpful assistant that can answer to questions about the weather.",
    },
    user("What's the weather like in San Francisco?"),
  ];
  const tools = [
    { function: { name: "get_current_weather", description, parameters: { properties } } },
  ];
  expect(countRequest("openai-chat", { messages, tools })).toBe(101);
});

test("text counts as in tiktoken, special tokens and long runs included", () => {
  const encoding = get_encoding("o200k_base");
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", maxLength: 60 }), (random) => {
      const text = `${random}<|endoftext|>`;
      expect(countRequest("openai-chat", [user(text)])).toBe(
        7 + encoding.encode_ordinary(text).length,
      );
    }),
  );
  const run = encoding.encode_ordinary("x".repeat(1024)).length;
  expect(countRequest("openai-chat", [user("x".repeat(1024 * 10_000))])).toBe(7 + run * 10_000);
});
