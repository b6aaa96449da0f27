import { expect, test } from "vitest";
import { assistant, serve, user } from "../test-support/client.js";

const text = (text) => ({ type: "text", text });
const call = (id) => ({ type: "tool_use", id, name: "f", input: {} });
const result = (id) => ({ type: "tool_result", tool_use_id: id, content: "ok" });
const marked = (count) =>
  Array(count).fill({ ...text("Hi"), cache_control: { type: "ephemeral" } });
const go = user("Go");
const asked = [go, assistant([call("a"), call("b")])];
const round = [...asked, user([result("a"), result("b")])];

test.each([
  ["results, then text", [...asked, user([result("b"), result("a"), text("More")])], "accepted"],
  ["neighbours of one role", [...asked, user([result("a")]), user([result("b")]), go], "accepted"],
  ["a leading assistant turn", [assistant("Hi"), go], "accepted"],
  ["a call without a result", [...asked, user([result("a")])], "400 missing-result"],
  [
    "a result in a later turn",
    [...asked, user([result("a")]), assistant("Hm"), user([result("b")])],
    "400 missing-result",
  ],
  [
    "text ahead of a result",
    [...asked, user([result("a"), text("So"), result("b")])],
    "400 result-order",
  ],
  ["a result without a call", [user([result("a")])], "400 orphan-result"],
  ["an id used twice", [...round, ...round], "400 duplicate-call"],
  ["an id of another form", [go, assistant([call("f:0")]), user([result("f:0")])], "400 call-id"],
  ["empty text", [user("")], "400 blank-text"],
  ["blank text", [user([text("Hi"), text(" \n")])], "400 blank-text"],
  ["an empty message", [go, assistant([]), go], "400 empty-message"],
  ["a system role", [{ role: "system", content: "Hi" }, go], "400 system-placement"],
])("%s", async (_, messages, expected) => {
  expect(await (await serve()).verdict("anthropic", messages)).toBe(expected);
});

test.each([
  ["claude-opus-4-6", "400 last-role"],
  ["claude-sonnet-5", "400 last-role"],
  ["unknown", "400 last-role"],
  ["claude-haiku-4-5-20251001", "accepted"],
  ["claude-sonnet-4-20250514", "accepted"],
  ["claude-3-7-sonnet-latest", "accepted"],
])("prefill on %s", async (model, expected) => {
  expect(await (await serve()).verdict("anthropic", [go, assistant("Hi")], { model })).toBe(
    expected,
  );
});

test("a leading assistant turn, with userFirst", async () => {
  const { verdict } = await serve({ userFirst: true });
  expect(await verdict("anthropic", [assistant("Hi"), go])).toBe("400 first-role");
});

test("a fifth cache mark", async () => {
  const { verdict } = await serve();
  expect(await verdict("anthropic", [user(marked(4))])).toBe("accepted");
  expect(await verdict("anthropic", [user(marked(4))], { system: marked(1) })).toBe(
    "400 cache-marks",
  );
});

test.each(["temperature", "top_p", "top_k"])("%s, in the current version only", async (field) => {
  const { verdict } = await serve();
  const headers = { "anthropic-version": "2023-06-01" };
  expect(await verdict("anthropic", [go], { [field]: 0 })).toBe("400 sampling");
  expect(await verdict("anthropic", [go], { [field]: 0 }, { headers })).toBe("accepted");
});

test("no output limit, or no version", async () => {
  const { verdict } = await serve();
  const headers = { "anthropic-version": "" };
  expect(await verdict("anthropic", [go], { max_tokens: undefined })).toBe("400 missing-field");
  expect(await verdict("anthropic", [go], {}, { headers })).toBe("400 missing-field");
});
