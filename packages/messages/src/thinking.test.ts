import { expect, test } from "vitest";
import { anthropic, DROP_STALE_THINKING, fitThinking } from "./index.js";

const call = { type: "tool_use", id: "a", name: "read", input: {} };
const messages = [
  { role: "user", content: "Go." },
  { role: "assistant", content: [{ type: "thinking", thinking: "", signature: "s" }, call] },
];
const fit = (settings) =>
  fitThinking(anthropic, { messages, requestPatch: DROP_STALE_THINKING }, settings);
const budget = { type: "enabled", budget_tokens: 2000 };

test.each([
  { model: "claude-sonnet-5-6" },
  { model: "us.anthropic.claude-fable-5-1-v1:0" },
  { model: "anthropic/claude-opus-5.5", thinking: { type: "adaptive", display: "summarized" } },
  { model: "an-alias", thinking: { type: "adaptive" } },
])("%j gets the patch, on top of its own setting", (settings) => {
  const block_binding = { prefix_mismatch_behavior: "drop_block" };
  const thinking = { type: "adaptive", ...settings.thinking, block_binding };
  expect(fit(settings)).toEqual({
    messages,
    requestPatch: { ...DROP_STALE_THINKING, body: { thinking } },
  });
});

test.each([
  { model: "claude-sonnet-5-6", canPatch: false },
  { model: "claude-sonnet-5-5", thinking: { type: "between_tools" } },
  { model: "claude-haiku-5-5", thinking: { type: "disabled" } },
  { model: "claude-opus-5-5", thinking: budget },
  { model: "an-alias" },
])("%j gets no patch and no thinking blocks", (settings) => {
  expect(fit(settings)).toEqual({
    messages: [messages[0], { role: "assistant", content: [call] }],
  });
});

test.each([
  { model: "claude-haiku-4-5-20251001" },
  { model: "claude-3-7-sonnet", canPatch: false },
  { model: "claude-opus-5-20260301", thinking: { type: "adaptive" } },
  { model: "an-alias", thinking: budget },
  { model: "deepseek-v4-pro" },
])("%j binds nothing, and is left as it is", (settings) => {
  expect(fit(settings)).toEqual({ messages });
});
