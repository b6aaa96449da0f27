import { DROP_STALE_THINKING, type Message } from "@windrow/messages";
import { describe, expect, test } from "vitest";
import { anthropicModel, generate, openaiChatModel } from "../index.js";
import {
  ADAPTERS,
  APIS,
  collect,
  connect,
  HELLO,
  IMAGE,
  work,
  WORKING,
  serve,
  streamed,
  TOOLS,
  user,
} from "../test-support/setup.js";

describe.each(APIS)("%s", (api) => {
  test("streams text, reasoning and parallel calls, then the whole reply", async () => {
    const { model, server } = await connect(api, { reply: () => WORKING });
    const events = await collect(model.stream({ ...HELLO, tools: TOOLS }));
    expect(streamed(events, "text")).toBe(WORKING.text);
    expect(streamed(events, "reasoning")).toBe(WORKING.reasoning);
    expect(events.slice(-3)).toMatchObject([
      { type: "tool-call", call: { name: "read", input: '{"path":"a"}' } },
      { type: "tool-call", call: { name: "read", input: '{"path":"b"}' } },
      {
        type: "finish",
        stopReason: "tool_calls",
        usage: { inputTokens: server.requests[0].tokens },
      },
    ]);
    expect(JSON.stringify(server.requests[0].headers)).toContain("test-key-123");
    expect(server.requests[0].maxOutputTokens).toBe(model.maxOutputTokens);
  });

  test("gives signed reasoning back, reads the cache, and keeps one connection", async () => {
    const { model, server } = await connect(api, { reply: () => WORKING, minCachedTokens: 1 });
    const replies = await work(model, [user("word ".repeat(2000))], 6);
    expect(server.rejections).toEqual([]);
    expect(
      server.requests[5].steps.filter((step) => step.reasoning === WORKING.reasoning),
    ).toHaveLength(5);
    expect(replies.map(({ usage }) => usage.inputTokens)).toEqual(
      server.requests.map(({ tokens }) => tokens),
    );
    expect(replies[5].usage.cacheReadTokens).toBeGreaterThan(replies[4].usage.inputTokens * 0.9);
    expect(server.openSockets()).toBeLessThanOrEqual(2);
  });

  test.each(APIS)("continues a conversation that began on %s", async (first) => {
    const messages = [user("Go")];
    await work(
      (
        await connect(first, {
          reply: () => ({ ...WORKING, reasoning: undefined, redactedReasoning: false }),
        })
      ).model,
      messages,
      2,
    );
    const { model, server } = await connect(api, { reply: () => WORKING });
    await work(model, messages, 2);
    expect(server.requests[1].steps.filter(({ role }) => role === "tool")).toHaveLength(6);
  });

  test("sends images from the user and from a tool", async () => {
    const { model, server } = await connect(api, { reply: () => ({ calls: [{ name: "read" }] }) });
    const messages: Message[] = [{ role: "user", parts: [{ type: "text", text: "Look" }, IMAGE] }];
    await work(model, messages, 1);
    Object.assign(messages[2].parts[0], { attachments: [IMAGE] });
    await work(model, messages, 1);
    expect(
      server.requests.map(({ steps }) => steps.reduce((sum, step) => sum + step.images, 0)),
    ).toEqual([1, 2]);
  });

  test("reports a refusal, and a reply cut by its output limit", async () => {
    const { model } = await connect(api, {
      reply: ({ index }) => (index ? "word ".repeat(99) : { text: "No.", refusal: true }),
    });
    expect(await generate(model, HELLO)).toMatchObject({ stopReason: "refusal", text: "No." });
    expect(await generate(model, { ...HELLO, maxOutputTokens: 20 })).toMatchObject({
      stopReason: "length",
    });
  });

  test.each([{ text: "" }, { text: "\n" }, { reasoning: "Hmm." }])(
    "the conversation goes on after %j",
    async (reply) => {
      const { model } = await connect(api, { reply: ({ index }) => (index ? "Yes" : reply) });
      const { message } = await generate(model, HELLO);
      expect(
        (await generate(model, { messages: [user("Hello"), message, user("Well?")] })).text,
      ).toBe("Yes");
    },
  );

  test("options reach the request", async () => {
    const options = { headers: { "X-Team": "a" }, body: { metadata: { user_id: "u" } } };
    const { model, server } = await connect(api, {}, options);
    await generate(model, { messages: [user("half \ud83d")], tools: TOOLS, toolChoice: "none" });
    const [{ headers, body, text }] = server.requests;
    expect([headers["x-team"], body.metadata, text]).toEqual([
      "a",
      { user_id: "u" },
      "half \ufffd",
    ]);
    expect(body.tool_choice).toEqual(api === "anthropic" ? { type: "none" } : "none");
  });

  test("a request patch reaches Anthropic only", async () => {
    const { model, server } = await connect(api);
    await generate(model, { ...HELLO, requestPatch: DROP_STALE_THINKING });
    const [{ headers, body }] = server.requests;
    expect(["anthropic-beta" in headers, "thinking" in body]).toEqual([
      api === "anthropic",
      api === "anthropic",
    ]);
  });

  test.each(["", "/", "/v1/", "/v1/PATH"])("takes a base URL that ends in %j", async (end) => {
    const server = await serve();
    const path = { chat: "chat/completions", responses: "responses", anthropic: "messages" }[api];
    await generate(
      ADAPTERS[api]("gpt-5", { baseUrl: `${server.url}${end.replace("PATH", path)}?v=1` }),
      HELLO,
    );
    expect(server.requests[0].path).toBe(
      `${end.length > 1 || api === "anthropic" ? "/v1" : ""}/${path}?v=1`,
    );
  });
});

describe("Anthropic", () => {
  test("stale thinking is retried once, even with retries off, and not refused again", async () => {
    const options = {
      maxRetries: 0,
      headers: { "anthropic-beta": "other" },
      body: { thinking: { type: "adaptive", display: "summarized" } },
    };
    const { model, server } = await connect("anthropic", { reply: () => WORKING }, options);
    const messages = [user("Go")];
    await work(model, messages, 2);
    messages[0] = user("Edited");
    await work(model, messages, 2);
    expect(server.rejections).toHaveLength(1);
    const { headers, body } = server.requests[3];
    expect(headers["anthropic-beta"]).toBe("other,thinking-binding-controls-2026-08-01");
    expect(body.thinking).toEqual({ ...DROP_STALE_THINKING.body.thinking, display: "summarized" });
  });

  test("a second refusal for stale thinking is the caller's", async () => {
    const body = "The block is bound to a different conversation.";
    const { model, server } = await connect("anthropic", {
      reply: () => ({ fault: "raw", status: 400, body }),
    });
    await expect(generate(model, HELLO)).rejects.toMatchObject({ kind: "invalid_request" });
    expect(server.requests).toHaveLength(2);
  });

  test("a model with a fixed thinking budget is not patched", async () => {
    const server = await serve();
    const thinking = { type: "enabled", budget_tokens: 2000 };
    const model = anthropicModel("claude-haiku-4-5", { baseUrl: server.url, body: { thinking } });
    await generate(model, { ...HELLO, requestPatch: DROP_STALE_THINKING });
    expect(server.requests[0].body.thinking).toEqual(thinking);
  });

  test("the cache is read across a step of more than 20 blocks", async () => {
    const calls = Array.from({ length: 25 }, () => ({ name: "read" }));
    const { model } = await connect("anthropic", { reply: () => ({ calls }), minCachedTokens: 1 });
    const [, second, third] = await work(model, [user("Go")], 3);
    expect(third.usage.cacheReadTokens).toBe(
      second.usage.cacheReadTokens + second.usage.cacheWriteTokens,
    );
  });

  test.each([
    ["1h", 4],
    [false, 0],
  ])("cache %s sets %i marks", async (cache, marks) => {
    const { model, server } = await connect("anthropic", { reply: () => WORKING }, { cache });
    await work(model, [user("Go")], 4);
    expect(
      server.requests[3].rawBody.match(/"cache_control":\{"type":"ephemeral","ttl":"1h"\}/g) ?? [],
    ).toHaveLength(marks);
  });
});

test.each([
  ["mistral", "mistral", "mistral-large-2512"],
  ["deepseek", "deepseek", "deepseek-v4-pro"],
  ["google", "gemini", "gemini-3-flash-preview"],
])("%s accepts its own turns and another model's", async (provider, dialect, id) => {
  const messages = [user("Go")];
  await work((await connect("anthropic", { reply: () => WORKING })).model, messages, 1);
  const server = await serve({ dialect, reply: () => WORKING });
  const model = openaiChatModel(id, { baseUrl: server.url, provider });
  await work(model, messages, 2);
  messages.push(user("And this too"));
  await work(model, messages, 1);
  expect(server.requests).toHaveLength(3);
  // The same history is refused without the provider's rules.
  await expect(
    work(openaiChatModel(id, { baseUrl: server.url }), messages.slice(0, 3), 1),
  ).rejects.toMatchObject({ status: 400 });
});
