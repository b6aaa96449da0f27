import { createAnthropic } from "@ai-sdk/anthropic";
import { anthropic, DROP_STALE_THINKING } from "@windrow/messages";
import { describe, expect, test } from "vitest";
import { fromAiSdk } from "../ai-sdk.js";
import { anthropicModel, generate, modelFromId } from "../index.js";
import { HELLO, replaying, serve, sse, TOOLS, user, work, WORKING } from "../test-support/setup.js";

describe("after an edit, thinking is neither turned on nor off", () => {
  const budget = { type: "enabled", budget_tokens: 2000 };

  /** The `thinking` field of a request before an edit, and of one after it. */
  async function thinkingAround(modelAt, requestPatch) {
    const server = await serve({ reply: () => WORKING });
    const model = modelAt(`${server.url}/v1`);
    const messages = [user("Go")];
    await work(model, messages, 2);
    await work(model, messages.with(0, user("Edited")), 2, { requestPatch });
    expect(server.rejections.length).toBeLessThanOrEqual(requestPatch ? 0 : 1);
    const { block_binding, ...after } = server.requests.at(-1).body.thinking ?? {};
    return [server.requests[0].body.thinking ?? {}, after];
  }

  test.each([
    ["claude-sonnet-5-5", { type: "between_tools" }],
    ["claude-sonnet-5-6", { type: "adaptive", display: "summarized" }],
    ["claude-opus-4-8", { type: "disabled" }],
    ["claude-haiku-4-5", budget],
    ["claude-haiku-4-5", undefined],
    ["a-gateway-alias", undefined],
  ])("for %s with %j", async (id, thinking) => {
    const modelAt = (baseUrl) =>
      anthropicModel(id, { baseUrl, contextWindow: 50_000, body: { thinking } });
    for (const patch of [DROP_STALE_THINKING, undefined]) {
      const [before, after] = await thinkingAround(modelAt, patch);
      expect(after).toEqual(before);
    }
  });

  test.each([
    { reasoning: "none" },
    { reasoning: "high" },
    { providerOptions: { anthropic: { thinking: { type: "between_tools" } } } },
    { providerOptions: { anthropic: { thinking: { type: "enabled", budgetTokens: 2000 } } } },
  ])("through the AI SDK with %j", async (settings) => {
    const modelAt = (baseURL) =>
      fromAiSdk(createAnthropic({ baseURL, apiKey: "none" })("claude-sonnet-5-5"), { settings });
    const [before, after] = await thinkingAround(modelAt, DROP_STALE_THINKING);
    expect(after).toEqual(before);
  });
});

describe("a reply of Anthropic's", () => {
  const LONG = { messages: [user("Many words stand here. ".repeat(2000))] };
  const ending = (stop_reason, more = {}) =>
    replaying(
      "anthropic",
      sse(
        { type: "message_start", message: { usage: { input_tokens: 100 } } },
        { type: "content_block_start", index: 0, content_block: { type: "text", text: "So." } },
        { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 9 }, ...more },
        { type: "message_stop" },
      ),
    );

  test.each([
    ["pause_turn", true],
    ["compaction", true],
    ["end_turn", undefined],
    ["unheard_of", undefined],
  ])("that ends with %s is paused: %s", async (reason, paused) => {
    expect((await generate(ending(reason), HELLO)).paused).toBe(paused);
  });

  test("that ran tools gives the request's size beside the billed sum", async () => {
    const iterations = [100, 200].map((input_tokens) => ({ type: "message", input_tokens }));
    const { usage } = await generate(
      ending("end_turn", { usage: { input_tokens: 300, iterations } }),
      HELLO,
    );
    expect(usage).toMatchObject({ inputTokens: 300, requestTokens: 100 });
    expect((await generate(ending("end_turn"), HELLO)).usage).not.toHaveProperty("requestTokens");
  });

  test("is no silent cut where the provider compacted or cleared the history", async () => {
    await expect(generate(ending("end_turn"), LONG)).rejects.toThrow(/cut the prompt/);
    const context_management = { applied_edits: [{ cleared_input_tokens: 9000 }] };
    const cleared = await generate(ending("end_turn", { context_management }), LONG);
    expect(cleared.usage.requestTokens).toBe(9100);
    const block = anthropic.read({
      role: "assistant",
      content: [{ type: "compaction", content: "Words." }],
    });
    const messages = [...LONG.messages, block, user("Go on.")];
    expect((await generate(ending("end_turn"), { messages })).text).toBe("So.");
  });
});

describe("a new OpenAI model at a base URL", () => {
  async function apisUsed(options, id = "gpt-6-sol") {
    const server = await serve();
    const model = modelFromId(`openai/${id}`, { baseUrl: `${server.url}/v1`, ...options });
    for (const tools of [[], TOOLS]) await generate(model, { ...HELLO, tools });
    return server.requests.map(({ api, body }) => [api, body.reasoning_effort]);
  }

  test("calls tools through Responses, and keeps its reasoning", async () => {
    expect(await apisUsed({})).toEqual([
      ["openai-chat", undefined],
      ["openai-responses", undefined],
    ]);
  });

  test("stays with chat if the caller turned reasoning off, as does an older one", async () => {
    expect((await apisUsed({ body: { reasoning_effort: "none" } }))[1]).toEqual([
      "openai-chat",
      "none",
    ]);
    expect((await apisUsed({}, "gpt-5.5"))[1]).toEqual(["openai-chat", undefined]);
  });

  test("falls back to chat at a gateway that has no Responses", async () => {
    const gateway = async (url, init) =>
      url.endsWith("/responses")
        ? new Response("Not found", { status: 404 })
        : fetch(url, {
            ...init,
            body: JSON.stringify({ ...(await new Response(init.body).json()), model: "any" }),
          });
    expect((await apisUsed({ fetch: gateway }))[1]).toEqual(["openai-chat", undefined]);
  });
});
