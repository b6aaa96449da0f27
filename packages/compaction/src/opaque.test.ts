import { anthropic } from "@windrow/messages";
import { expect, test } from "vitest";
import { compact, recall } from "./index.js";
import { count, faultsIn, filler, textOf } from "./test-support/build.js";

const found = (text) => ({
  type: "search_result",
  source: "https://example.com/guide",
  title: "Guide",
  content: [{ type: "text", text }],
});
const long = `${filler(3000)}\nThe dial is set to KX-4471.\n${filler(3000, 1)}`;
const options = { format: anthropic, count };

test.each([
  ["a user's message", [{ role: "user", content: [found(long), { type: "text", text: "Read." }] }]],
  [
    "a tool's result",
    [
      { role: "user", content: "Search." },
      { role: "assistant", content: [{ type: "tool_use", id: "t1", name: "find", input: {} }] },
      {
        role: "user",
        content: [{ type: "tool_result", tool_use_id: "t1", content: [found(long)] }],
      },
    ],
  ],
])("a huge block of an unknown type in %s is clipped, and recall finds it", async (_, messages) => {
  const result = await compact(messages, { ...options, maxTokens: 2000 });
  expect(count(JSON.stringify(result.messages))).toBeLessThan(2000);
  expect(faultsIn(anthropic, result.messages)).toEqual([]);
  const [reference] = /w\d{9}/.exec(textOf(result.messages));
  expect(textOf(recall(messages, reference, options))).toContain("row 0 of listing 0");
  expect(textOf(recall(messages, "dial", options))).toContain("KX-4471");
});

test("a stand-in for a lost result is not counted among the folded messages", async () => {
  const lost = {
    role: "assistant",
    content: [{ type: "tool_use", id: "t", name: "f", input: {} }],
  };
  const turns = Array.from({ length: 20 }, (_, at) => ({
    role: at % 2 ? "user" : "assistant",
    content: filler(200, at),
  }));
  const messages = [{ role: "user", content: "Go." }, lost, ...turns];
  const result = await compact(messages, { ...options, maxTokens: 2000 });
  const kept = result.messages.filter((message) => messages.includes(message));
  expect(result.receipt.stages.fold.items).toBe(messages.length - kept.length);
});
