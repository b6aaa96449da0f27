import { describe, expect, test } from "vitest";
import { assistant, serve, user } from "../test-support/client.js";

const calling = (...ids) => ({
  role: "assistant",
  tool_calls: ids.map((id) => ({ id, type: "function", function: { name: "f", arguments: "{}" } })),
});
const result = (id) => ({ role: "tool", tool_call_id: id, content: "ok" });
const [go, ID] = [user("Go"), "abcDEF123"];
const round = [go, calling(ID), result(ID)];
const tools = [{ type: "function", function: { name: "f" } }];

test.each([
  ["results in any order", [go, calling("a", "b"), result("b"), result("a")], "accepted"],
  ["a call without a result", [go, calling("a", "b"), result("a")], "400 missing-result"],
  ["a message between call and result", [go, calling("a"), go, result("a")], "400 missing-result"],
  ["a result without a call", [go, result("a")], "400 orphan-result"],
  ["a result sent twice", [...round, result(ID)], "400 orphan-result"],
  ["an empty list of calls", [go, calling(), go], "400 empty-calls"],
  ["a message with no content", [go, assistant(null), go], "400 empty-message"],
  [
    "a null refusal in a text part",
    [go, assistant([{ type: "text", text: "Hi", refusal: null }]), go],
    "accepted",
  ],
  ["an unknown role", [{ role: "robot", content: "Hi" }], "400 malformed"],
  ["no messages", [], "400 malformed"],
])("%s", async (_, messages, expected) => {
  expect(await (await serve()).verdict("openai-chat", messages)).toBe(expected);
});

test.each([
  ["mistral", "a tool round", round, "accepted"],
  ["mistral", "user straight after tool", [...round, go], "400 user-after-tool"],
  ["mistral", "an id of another form", [go, calling("call_1"), result("call_1")], "400 call-id"],
  ["mistral", "ending on assistant", [go, assistant("Hi")], "400 last-role"],
  ["mistral", "ending on a prefix", [go, { ...assistant("Hi"), prefix: true }], "accepted"],
  [
    "deepseek",
    "an earlier turn without reasoning",
    [go, assistant("Hi"), go],
    "400 missing-reasoning",
  ],
  [
    "gemini",
    "a call after a model turn",
    [go, assistant("Hi"), calling(ID), result(ID), go],
    "400 call-order",
  ],
  ["gemini", "an unsigned call in this turn", round, "400 missing-signature"],
  ["gemini", "an unsigned call in an earlier turn", [...round, go], "accepted"],
])("%s: %s", async (dialect, _, messages, expected) => {
  expect(await (await serve({ dialect })).verdict("openai-chat", messages, { tools })).toBe(
    expected,
  );
  expect(await (await serve()).verdict("openai-chat", messages, { tools })).toBe("accepted");
});

test("DeepSeek needs no reasoning without tools, or with thinking off", async () => {
  const { verdict } = await serve({ dialect: "deepseek" });
  expect(await verdict("openai-chat", round)).toBe("accepted");
  expect(await verdict("openai-chat", round, { tools, thinking: { type: "disabled" } })).toBe(
    "accepted",
  );
});

describe("a reply that is sent back", () => {
  const sign = (thought_signature) => (message) =>
    (message.tool_calls[0].extra_content = { google: { thought_signature } });
  test.each([
    ["mistral", "as it came", () => {}, "accepted"],
    ["deepseek", "as it came", () => {}, "accepted"],
    [
      "deepseek",
      "with other reasoning",
      (message) => (message.reasoning_content = "No."),
      "400 changed-reasoning",
    ],
    ["gemini", "as it came", () => {}, "accepted"],
    ["gemini", "with another signature", sign("other"), "400 changed-reasoning"],
    ["gemini", "with the stand-in", sign("skip_thought_signature_validator"), "accepted"],
  ])("to %s %s", async (dialect, _, edit, expected) => {
    const reply = () => ({ reasoning: "Hmm.", calls: [{ name: "f" }, { name: "f" }] });
    const { json, verdict } = await serve({ dialect, reply });
    const { message } = (await json("openai-chat", [go], { tools })).choices[0];
    edit(message);
    const results = message.tool_calls.map(({ id }) => result(id));
    expect(await verdict("openai-chat", [go, message, ...results], { tools })).toBe(expected);
  });
});

test("a template that demands alternation refuses two user turns in a row", async () => {
  const { verdict } = await serve({ alternating: true });
  expect(await verdict("openai-chat", [user("a"), assistant("b"), user("c")])).toBe("accepted");
  expect(await verdict("openai-chat", [user("a"), user("c")])).toBe("400 alternation");
});

test("from GPT-5.6 on, tools need reasoning to be off", async () => {
  const { verdict } = await serve();
  const tools = [{ type: "function", function: { name: "f" } }];
  const send = (fields) => verdict("openai-chat", [user("a")], { tools, ...fields });
  expect(await send({ model: "gpt-6-sol" })).toBe("400 tools-with-reasoning");
  expect(await send({ model: "gpt-6-sol", reasoning_effort: "none" })).toBe("accepted");
  expect(await send({ model: "gpt-5.5" })).toBe("accepted");
});
