import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { DROP_STALE_THINKING } from "@windrow/messages";
import { createAnthropic as createAnthropic6 } from "ai-v6-anthropic";
import { createOpenAI as createOpenAI6 } from "ai-v6-openai";
import { describe, expect, test, vi } from "vitest";
import { fromAiSdk } from "../ai-sdk.js";
import { generate } from "../index.js";
import {
  collect,
  HELLO,
  IMAGE,
  serve,
  streamed,
  TOOLS,
  user,
  work,
  WORKING,
} from "../test-support/setup.js";
import { writePrompt } from "./prompt.js";

const providers = (anthropic, openai) => ({
  anthropic: (options) => anthropic(options)("claude-opus-5-5"),
  responses: (options) => openai(options).responses("gpt-5"),
  chat: (options) => openai(options).chat("gpt-4o"),
});
const SDKS = {
  6: providers(createAnthropic6, createOpenAI6),
  7: providers(createAnthropic, createOpenAI),
};
const PAIRS = Object.keys(SDKS).flatMap((sdk) => Object.keys(SDKS[sdk]).map((api) => [sdk, api]));

async function connect(sdk, api, serverOptions = {}, options = {}) {
  const server = await serve(serverOptions);
  const settings = { providerOptions: { openai: { store: false } } };
  const sdkModel = SDKS[sdk][api]({ baseURL: `${server.url}/v1`, apiKey: "none" });
  return { server, model: fromAiSdk(sdkModel, { maxRetries: 0, settings, ...options }) };
}

describe.each(PAIRS)("SDK %s's %s provider", (sdk, api) => {
  test("runs a tool loop with images, signatures and usage", async () => {
    const { model, server } = await connect(sdk, api, { reply: () => WORKING, minCachedTokens: 1 });
    const messages = [
      { role: "user", parts: [{ type: "text", text: "word ".repeat(500) }, IMAGE] },
    ];
    await work(model, messages, 1);
    messages[2].parts[0].attachments = api === "chat" ? [] : [IMAGE];
    const replies = await work(model, messages, 2);
    const { steps, tokens } = server.requests[2];
    expect(replies[1]).toMatchObject({
      text: WORKING.text,
      stopReason: "tool_calls",
      usage: { inputTokens: tokens },
    });
    expect(replies[1].usage.cacheReadTokens).toBeGreaterThan(500);
    expect(steps.reduce((sum, step) => sum + step.images, 0)).toBe(api === "chat" ? 1 : 2);
    expect(steps.filter((step) => step.reasoning === WORKING.reasoning)).toHaveLength(
      api === "chat" ? 0 : 2,
    );
    expect(streamed(await collect(model.stream({ ...HELLO, tools: TOOLS })), "text")).toBe(
      WORKING.text,
    );
  });

  test.each(["error", "stream-error", "stop-reason", "truncate"])(
    "reports an overflow that arrives as %s",
    async (overflow) => {
      const { model } = await connect(sdk, api, { contextWindow: 1000, overflow });
      const request = { messages: [user("word ".repeat(3000))], maxOutputTokens: 50 };
      await expect(generate(model, request)).rejects.toMatchObject({ kind: "context_overflow" });
    },
  );

  test.each([
    [
      { fault: "rate-limit", retryAfterMs: 3000 },
      { kind: "rate_limit", retryAfterMs: 3000 },
    ],
    [{ fault: "early-end", reply: WORKING }, { retryable: true }],
    [{ fault: "reset", reply: WORKING }, { kind: "network" }],
    [{ fault: "stall", reply: WORKING }, { kind: "timeout" }],
    [{ fault: "broken-tool-json" }, { kind: "invalid_response" }],
  ])("fault %#: a typed error", async (fault, expected) => {
    const { model, server } = await connect(
      sdk,
      api,
      { reply: () => fault },
      { idleTimeoutMs: fault.fault === "stall" ? 150 : 60_000 },
    );
    await expect(generate(model, { ...HELLO, tools: TOOLS })).rejects.toMatchObject(expected);
    await vi.waitFor(() => expect(server.openResponses()).toBe(0));
  });
});

test.each([
  [6, DROP_STALE_THINKING, 0],
  [6, undefined, 1],
  [7, DROP_STALE_THINKING, 0],
  [7, undefined, 1],
])("stale thinking is dropped on SDK %s, case %#", async (sdk, requestPatch, refusals) => {
  const { model, server } = await connect(sdk, "anthropic", { reply: () => WORKING });
  const messages = [user("Go")];
  await work(model, messages, 1);
  await work(model, messages.with(0, user("Edited")), 2, { requestPatch });
  expect(server.rejections).toHaveLength(refusals);
});

test("a version 2 model gets its own spelling, and its usage means the same", async () => {
  const finish = {
    type: "finish",
    finishReason: "stop",
    usage: { inputTokens: 3, outputTokens: 4, cachedInputTokens: 20 },
    providerMetadata: { anthropic: { cacheCreationInputTokens: 100 } },
  };
  const doStream = vi.fn(async () => ({
    stream: ReadableStream.from([{ type: "text-delta", id: "0", delta: "Hi" }, finish]),
  }));
  const model = fromAiSdk({
    specificationVersion: "v2",
    provider: "anthropic.messages",
    modelId: "claude-haiku-4-5",
    doStream,
  });
  const { text, usage } = await generate(model, { messages: [{ role: "user", parts: [IMAGE] }] });
  expect([text, usage]).toEqual([
    "Hi",
    { inputTokens: 123, cacheReadTokens: 20, cacheWriteTokens: 100, outputTokens: 4 },
  ]);
  expect(doStream.mock.calls[0][0].prompt[0].content).toEqual([
    { type: "file", mediaType: "image/png", data: IMAGE.data },
  ]);
});

test.each([
  ["v2", "media", "media", { type: "text", text: "https://a.test/a.png" }],
  ["v3", "image-data", "file-data", { type: "image-url", url: "https://a.test/a.png" }],
])("a tool's media is spelt as %s has it", (version, image, file, link) => {
  const attachments = [
    IMAGE,
    { ...IMAGE, mediaType: "application/pdf" },
    { type: "media", mediaType: "image/png", url: "https://a.test/a.png" },
  ];
  const messages = [
    { role: "assistant", parts: [{ type: "tool-call", id: "a", name: "look", input: "{}" }] },
    { role: "tool", parts: [{ type: "tool-result", id: "a", output: "seen", attachments }] },
  ];
  expect(writePrompt({ messages }, version, false)[1].content[0].output.value).toMatchObject([
    { type: "text" },
    { type: image, mediaType: "image/png", data: IMAGE.data },
    { type: file, mediaType: "application/pdf", data: IMAGE.data },
    link,
  ]);
});

test("a model's id is refused in its place", () => {
  expect(() => fromAiSdk("openai/gpt-5")).toThrow(/not its id/);
});
