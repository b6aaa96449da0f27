import { anthropic, gemini, openaiChat } from "@windrow/messages";
import { safeCount } from "@windrow/tokens";
import { safeCounter } from "@windrow/tokens/families";
import { expect, test } from "vitest";
import { compact, countRequest } from "../index.js";
import { scaleOf } from "./scale.js";

test("the model's name chooses the estimate, and the format does where the name says nothing", () => {
  expect(scaleOf({ format: anthropic, model: "qwen3:8b" }).count).toBe(safeCounter("qwen"));
  expect(scaleOf({ format: openaiChat, model: "claude-haiku-5-5" })).toMatchObject({
    count: safeCounter("claude"),
    family: "anthropic",
  });
  expect(scaleOf({ format: anthropic, model: "default" }).count).toBe(safeCounter("claude"));
  expect(scaleOf({ format: gemini }).count).toBe(safeCounter("gemma"));
  expect(scaleOf({}).count).toBe(safeCount);
});

test("a request for a model that spells numbers digit by digit has fewer digits than its limit", async () => {
  const history = Array.from({ length: 60 }, (_, n) => ({
    role: n % 2 ? "assistant" : "user",
    content: String(7n ** BigInt(200 + n)),
  }));
  const options = { format: openaiChat, maxTokens: 6000 };
  const digits = (messages) => JSON.stringify(messages).replace(/\D/g, "").length;
  expect(countRequest(history, options)).toBeLessThan(6000);
  expect(digits(history)).toBeGreaterThan(6000);
  const { messages } = await compact(history, { ...options, model: "gemma3:4b" });
  expect(digits(messages)).toBeLessThan(6000);
});
