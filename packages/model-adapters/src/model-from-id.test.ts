import { expect, test } from "vitest";
import { readWindows } from "../scripts/update-windows.js";
import { WINDOWS } from "./generated/windows.js";
import { generate, modelFromId } from "./index.js";
import { HELLO, serve } from "./test-support/setup.js";

test.each([
  ["openai/gpt-4o", 128_000, 8192, "openai"],
  [" OpenAI/gpt-4-turbo ", 128_000, 4096, "openai"],
  ["openai/gpt-4", 8192, 2048, "openai"],
  ["openai/ft:gpt-4o-mini-2024-07-18:acme::x1", 128_000, 8192, "openai"],
  ["anthropic/claude-sonnet-4-5-20250929", 200_000, 8192, "anthropic"],
  ["anthropic/claude-sonnet-4-20250514", 200_000, 8192, "anthropic"],
  ["anthropic/us.anthropic.claude-haiku-4-5-20251001-v1:0", 200_000, 8192, "anthropic"],
  ["gemini/gemini-2.5-pro", 1_048_576, 8192, "gemini"],
  ["openrouter/anthropic/claude-haiku-4.5", 200_000, 8192, "anthropic"],
  ["groq/openai/gpt-oss-120b", 131_072, 8192, "openai"],
  ["deepseek/deepseek-v4-pro", 1_000_000, 8192, undefined],
  ["anthropic/claude-ballad-7-1", 200_000, 8192, "anthropic"],
  ["anthropic/global.anthropic.claude-opus-9-v1:0", 200_000, 8192, "anthropic"],
  ["openai/gpt-9.1-sol", 200_000, 8192, "openai"],
  ["google/gemini-9-pro", 200_000, 8192, "gemini"],
  ["openrouter/x-ai/grok-9", 200_000, 8192, undefined],
  ["mistral/mistral-large-latest", 128_000, 8192, undefined],
  ["deepseek/deepseek-v9", 128_000, 8192, undefined],
])("%s is known", (name, ...expected) => {
  const { contextWindow, maxOutputTokens, family } = modelFromId(name, {
    baseUrl: "http://127.0.0.1:1",
  });
  expect([contextWindow, maxOutputTokens, family]).toEqual(expected);
});

test.each([
  ["gpt-4o", {}, "unknown_provider", /provider\/id, with one of: openai/],
  ["constructor/x", {}, "unknown_provider", /no provider "constructor"/],
  [
    "anthropic/claude-opus-5",
    { env: { ANTHROPIC_API_KEY: " ", OPENAI_API_KEY: "k" } },
    "missing_key",
    /Set ANTHROPIC_API_KEY/,
  ],
  ["openai/gpt-4o", { baseUrl: "https://gateway.example" }, "missing_key", /OPENAI_API_KEY/],
  ["openai/gpt-4o-next", { apiKey: "k" }, "unknown_model", /"gpt-4o-next".*contextWindow/],
  ["openai-chat/mistral-small-9b", { apiKey: "k" }, "unknown_model", /contextWindow/],
  ["ollama/gpt-oss-20b", {}, "unknown_model", /contextWindow/],
  ["ollama/x", { baseUrl: "localhost:11434" }, "invalid_option", /http:\/\//],
  ["ollama/x", { baseUrl: "http://me:hidden@127.0.0.1" }, "invalid_option", /^(?!.*hidden)/],
  ["openai/gpt-4o", { apiKey: "hidden\nkey" }, "invalid_option", /^(?!.*hidden).*authorization/],
  ["ollama/x", { contextWindow: NaN }, "invalid_option", /contextWindow.*NaN/],
  [
    "ollama/x",
    { contextWindow: 100, maxOutputTokens: 100 },
    "invalid_option",
    /maxOutputTokens.*1 to 99/,
  ],
])("%s with %j is a clear error", (name, options, code, message) => {
  expect(() => modelFromId(name, options)).toThrow(
    expect.objectContaining({ code, message: expect.stringMatching(message) }),
  );
});

test.each([
  ["openai/gpt-5", { OPENAI_API_KEY: "k" }, "openai-chat", "max_completion_tokens", "Bearer k"],
  ["openai-responses/gpt-5", {}, "openai-responses", "max_output_tokens", undefined],
  ["ollama/qwen3:8b", { OPENAI_API_KEY: "k" }, "openai-chat", "max_tokens", undefined],
  ["google/gemini-2.5-pro", { GOOGLE_API_KEY: "g" }, "openai-chat", "max_tokens", "Bearer g"],
  ["anthropic/claude-opus-5", {}, "anthropic", "max_tokens", undefined],
])(
  "%s reaches a local server with its own key or none",
  async (name, env, api, field, authorization) => {
    const server = await serve();
    await generate(modelFromId(name, { baseUrl: server.url, contextWindow: 4000, env }), HELLO);
    const [request] = server.requests;
    expect([request.api, request.body[field], request.headers.authorization]).toEqual([
      api,
      1000,
      authorization,
    ]);
  },
);

test("the table of windows is the data package's (run `pnpm update-windows`)", () => {
  expect(WINDOWS).toEqual(readWindows());
});
