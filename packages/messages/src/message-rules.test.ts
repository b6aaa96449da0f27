import { expect, test } from "vitest";
import { aiSdk, anthropic, detachEdits, heldByServer, messageRules } from "./index.js";
import { openaiResponses, repairSequence, writeRequest } from "./index.js";

const reply = (...content) => ({ role: "assistant", content });
const user = (content) => ({ role: "user", content });
const hides = { compaction: { hidesEarlier: true } };
const summary = { type: "compaction", content: "So far." };
const caller = { type: "code_execution_20260120", tool_id: "srv" };
const reference = { type: "tool_reference", tool_name: "crm" };
const found = { type: "tool_search_tool_search_result", tool_references: [reference] };
const sdkCall = { type: "tool-call", toolCallId: "a", toolName: "f", input: {} };

test.each([
  [anthropic, reply(summary), hides],
  [anthropic, reply({ type: "non_standard", value: summary }), hides],
  [anthropic, reply({ ...summary, content: null }), {}],
  [
    anthropic,
    reply({ type: "tool_use", id: "a", name: "f", input: {}, caller }),
    { scriptCalls: ["a"] },
  ],
  [
    anthropic,
    reply({ type: "tool_use", id: "a", name: "f", input: {}, caller: { type: "direct" } }),
    {},
  ],
  [
    anthropic,
    user([{ type: "tool_result", tool_use_id: "a", content: [reference] }]),
    { loads: ["crm"] },
  ],
  [
    anthropic,
    reply({ type: "tool_search_tool_result", tool_use_id: "a", content: found }),
    { loads: ["crm"] },
  ],
  [
    anthropic,
    { role: "system", content: [], output_config: { effort: "low" } },
    { sets: ["effort"] },
  ],
  [
    aiSdk,
    reply({
      type: "text",
      text: "So far.",
      providerOptions: { anthropic: { type: "compaction" } },
    }),
    hides,
  ],
  [
    aiSdk,
    reply({ ...sdkCall, providerOptions: { anthropic: { caller } } }),
    { scriptCalls: ["a"] },
  ],
  [
    openaiResponses,
    { type: "compaction", encrypted_content: "e" },
    { compaction: { hidesEarlier: false } },
  ],
  [
    openaiResponses,
    { type: "configuration_update", reasoning: { effort: "low" } },
    { sets: ["reasoning.effort"] },
  ],
  [openaiResponses, { type: "item_reference", id: "msg_1" }, { isReference: true }],
  [openaiResponses, user('{"type":"compaction"}'), {}],
])("the rules of message %# are found", (format, message, rules) => {
  expect(messageRules(format.read(message))).toEqual(rules);
});

test.each([
  [{ previous_response_id: "resp_1" }, "previous_response_id"],
  [{ conversation: { id: "conv_1" } }, "conversation"],
  [{ cachedContent: "cachedContents/1" }, "cachedContent"],
  [{ thread: { type: "continue" } }, "thread"],
  [{ input: [user("Hi"), { id: "msg_1" }] }, "item_reference"],
  [
    { previous_response_id: null, thread: { type: "create" }, input: [{ ...user("Hi"), id: "m" }] },
    undefined,
  ],
])("the server holds the history of %j by %s", (body, field) => {
  expect(heldByServer(body)).toBe(field);
});

test("an edited part is not sent by reference, nor is the reasoning that needs it", () => {
  const stored = (itemId, part) => ({ ...part, providerOptions: { openai: { itemId } } });
  const [first, second] = [1, 2].map((at) => [
    stored(`rs_${at}`, { type: "reasoning", text: "" }),
    stored(`msg_${at}`, { type: "text", text: "Long." }),
  ]);
  const message = aiSdk.read(reply(...first, ...second));
  const parts = detachEdits(message.parts, new Set([message.parts[1]]));
  expect(aiSdk.write([{ ...message, parts }])).toEqual([
    reply({ type: "text", text: "Long.", providerOptions: { openai: {} } }, ...second),
  ]);
});

test("half of a call that Anthropic ran is removed, but a paused one is whole", () => {
  const text = { type: "text", text: "So." };
  const call = { type: "server_tool_use", id: "srv", name: "web_search", input: {} };
  const result = { type: "web_search_tool_result", tool_use_id: "srv", content: [] };
  for (const half of [call, result]) {
    const { messages } = repairSequence(anthropic, [user("Go."), reply(text, half), user("And?")]);
    expect(messages).toEqual([user("Go."), reply(text), user("And?")]);
  }
  expect(anthropic.check([user("Go."), reply(call)])).toEqual([]);
  expect(anthropic.check([user("Go."), reply(call), reply(result, text), user("And?")])).toEqual(
    [],
  );
});

test("a call that repeats an earlier id gets a new one, with its result", () => {
  const round = (content) => [
    reply({ type: "tool_use", id: "call_0", name: "list", input: {} }),
    user([{ type: "tool_result", tool_use_id: "call_0", content }]),
  ];
  const { messages } = repairSequence(anthropic, [
    user("Go."),
    ...round("pears"),
    ...round("plums"),
  ]);
  const [first, , second, result] = messages.slice(1).map(({ content }) => content[0]);
  expect([first.id, result.tool_use_id, result.content]).toEqual(["call_0", second.id, "plums"]);
  expect(second.id).not.toBe("call_0");
});

test("a format under another name still keeps the system prompt apart", () => {
  const say = (role) => ({ role, parts: [{ type: "text", text: role }] });
  expect(writeRequest({ ...anthropic, name: "mine" }, [say("system"), say("user")])).toEqual({
    system: "system",
    messages: [user("user")],
  });
});
