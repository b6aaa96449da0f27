import { expect, test } from "vitest";
import { serve, user } from "../test-support/client.js";

const API = "openai-responses";
const go = user("Go");
const stateless = { store: false };
const reply = () => ({ reasoning: "Hmm.", text: "Looking.", calls: [{ name: "f" }] });
const resultOf = ({ call_id }) => ({ type: "function_call_output", call_id, output: "ok" });
const without = (item, field) => ({ ...item, [field]: undefined });

test.each([
  ["everything as it came", (r, m, c) => [r, m, c, resultOf(c)], "accepted"],
  ["a call without its output", (r, m, c) => [r, m, c], "400 missing-result"],
  ["an output without its call", (r, m, c) => [r, m, resultOf(c)], "400 orphan-result"],
  ["an output before its call", (r, m, c) => [r, m, resultOf(c), c], "400 orphan-result"],
  ["reasoning with nothing after it", (r) => [r, go], "400 lone-reasoning"],
  ["reasoning before the wrong item", (r, m, c) => [r, c, resultOf(c)], "400 lone-reasoning"],
  ["an item with its id and without its reasoning", (r, m) => [m, go], "400 missing-reasoning"],
  ["an item with neither", (r, m) => [without(m, "id"), go], "accepted"],
  [
    "reasoning without encrypted content",
    (r, m) => [without(r, "encrypted_content"), m],
    "404 item-not-found",
  ],
  [
    "partial encrypted content",
    (r, m) => [{ ...r, encrypted_content: r.encrypted_content.slice(0, 20) }, m],
    "400 changed-reasoning",
  ],
  ["reasoning without a summary", (r, m) => [without(r, "summary"), m], "400 missing-field"],
  [
    "a reference to what was not stored",
    (r, m) => [{ type: "item_reference", id: m.id }],
    "404 item-not-found",
  ],
])("%s", async (_, sendBack, expected) => {
  const { json, verdict } = await serve({ reply });
  const { output } = await json(API, [go], stateless);
  expect(await verdict(API, [go, ...sendBack(...output)], stateless)).toBe(expected);
});

test("stored items and responses can be referred to", async () => {
  const { json, verdict, requests } = await serve({ reply });
  const { id, output } = await json(API, [go]);
  const references = output.map(({ id }) => ({ type: "item_reference", id }));
  await json(API, [go, ...references, resultOf(output[2])]);
  await json(API, [resultOf(output[2])], { previous_response_id: id });
  expect(requests.map(({ text }) => text)).toEqual([
    "Go",
    "Go\nLooking.\n{}\nok",
    "Go\nLooking.\n{}\nok",
  ]);
  expect(await verdict(API, [go], { previous_response_id: "resp_1" })).toBe(
    "400 response-not-found",
  );
});
