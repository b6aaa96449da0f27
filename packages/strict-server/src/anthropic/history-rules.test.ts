import { expect, test } from "vitest";
import { countRequest } from "../index.js";
import { assistant, serve, user, words } from "../test-support/client.js";

const system = (content, fields) => ({ role: "system", content, ...fields });
const [ask, say, rule] = [user("Go"), assistant("Yes"), system("Be brief")];
const summary = (signature) => assistant([{ type: "compaction", content: "So far", signature }]);
const added = {
  type: "tool_addition",
  tool: { type: "tool_definition", definition: { name: "f" } },
};
const removed = { type: "tool_removal", tool: { type: "tool_reference", name: "f" } };
const hosted = { type: "server_tool_use", id: "srv", name: "code_execution", input: {} };
const scripted = { type: "tool_use", id: "a", name: "f", input: {}, caller: { tool_id: "srv" } };
const result = (content) => user([{ type: "tool_result", tool_use_id: "a", content }]);

test.each([
  ["accepted", [ask, rule, rule, say, ask, rule]],
  ["accepted", [ask, say, system([], { output_config: { effort: "low" } }), ask]],
  ["400 system-placement", [ask, say, rule, say, ask]],
  ["400 system-placement", [ask, rule, ask]],
  ["accepted", [summary("sig"), ask]],
  ["accepted", [ask, summary(), ask]],
  ["400 compaction-misplaced", [ask, summary("sig"), ask]],
  ["accepted", [ask, system([added]), say, ask, system([removed])]],
  ["400 unresolved-tool", [ask, system([removed])]],
  ["400 orphan-result", [ask, assistant([{ type: "advisor_tool_result", tool_use_id: "x" }]), ask]],
  ["accepted", [ask, assistant([hosted, scripted]), result("ok")]],
  ["400 orphan-caller", [ask, assistant([scripted]), result("ok")]],
])("%s, case %#", async (expected, messages) => {
  expect(await (await serve()).verdict("anthropic", messages)).toBe(expected);
});

test.each([
  ["claude-haiku-4-5", { type: "adaptive" }, "400 thinking-type"],
  ["claude-opus-5-5", { type: "between_tools", block_binding: {} }, "400 thinking-type"],
  ["claude-opus-5-5", { block_binding: {} }, "400 malformed"],
  ["claude-opus-5-5", { type: "adaptive", block_binding: {} }, "accepted"],
])("%s with thinking %o", async (model, thinking, expected) => {
  const headers = { "anthropic-beta": "thinking-binding-controls-2026-08-01" };
  const { verdict } = await serve();
  expect(await verdict("anthropic", [ask], { model, thinking }, { headers })).toBe(expected);
});

test("what the model never sees is not counted", () => {
  const long = words(5000);
  const tools = [{ name: "f", description: long, defer_loading: true }];
  const count = (messages, more) => countRequest("anthropic", { messages, ...more });
  expect(count([user(long), summary(), ask])).toBeLessThan(100);
  expect(count([ask, assistant([hosted, scripted]), result(long)])).toBeLessThan(100);
  expect(count([ask], { tools })).toBeLessThan(100);
  const reference = result([{ type: "tool_reference", tool_name: "f" }]);
  expect(count([ask, reference], { tools })).toBeGreaterThan(5000);
});
