import { createAnthropic } from "@ai-sdk/anthropic";
import Anthropic from "@anthropic-ai/sdk";
import { generateText } from "ai";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { classifyError } from "../index.js";
import { serve } from "../test-support/setup.js";

const messages = [{ role: "user", content: "word ".repeat(500) }];
const client = (url) => ({ baseURL: url, apiKey: "none", maxRetries: 0 });
const CLIENTS = {
  "openai chat": (url) =>
    new OpenAI(client(url)).chat.completions.stream({ model: "gpt-5", messages }).done(),
  "openai responses": (url) =>
    new OpenAI(client(url)).responses.stream({ model: "gpt-5", input: messages }).done(),
  anthropic: (url) =>
    new Anthropic(client(url)).messages
      .stream({ model: "claude-opus-5-5", max_tokens: 9, messages })
      .done(),
  ai: (url, maxRetries = 0) =>
    generateText({
      model: createAnthropic(client(url))("claude-opus-5-5"),
      messages,
      maxRetries,
      maxOutputTokens: 9,
    }),
};

describe.each(Object.entries(CLIENTS))("errors of %s", (name, call) => {
  test.each([
    [
      { contextWindow: 100 },
      { kind: "context_overflow", ...(name !== "openai responses" && { limit: 100 }) },
    ],
    [
      { contextWindow: 100, overflow: name === "ai" ? "error" : "stream-error" },
      { kind: "context_overflow" },
    ],
    [{ reply: () => ({ fault: "rate-limit" }) }, { kind: "rate_limit" }],
    [{ reply: () => ({ fault: "overloaded" }) }, { kind: "overloaded" }],
  ])("case %#", async (options, expected) => {
    const { url } = await serve(options);
    expect(await call(url).catch(classifyError)).toMatchObject(expected);
  });

  test("a server that is gone", async () => {
    const server = await serve();
    await server.close();
    expect(await call(server.url).catch(classifyError)).toEqual({ kind: "network" });
  });
});

test("the AI SDK's RetryError means what its last error does", async () => {
  const overflow = {
    fault: "raw",
    status: 400,
    body: "prompt is too long: 900 tokens > 800 maximum",
  };
  const { url } = await serve({
    reply: ({ index }) => (index ? overflow : { fault: "rate-limit", retryAfterMs: 1 }),
  });
  const error = await CLIENTS.ai(url, 1).catch((thrown) => thrown);
  expect(error.name).toBe("AI_RetryError");
  expect(classifyError(error)).toEqual({ kind: "context_overflow", limit: 800, requested: 900 });
});
