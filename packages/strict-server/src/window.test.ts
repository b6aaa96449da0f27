import { expect, test } from "vitest";
import { APIS, assistant, serve, user, words } from "./test-support/client.js";

// A lone user message adds 7 tokens of framing.
const sized = (tokens) => [user(words(tokens - 7))];
const stopOf = (body) => body.choices?.[0].finish_reason ?? body.stop_reason ?? body.status;

test.each(APIS)("%s takes a full window and no more", async (api) => {
  const { post, overflows, rejections } = await serve({ contextWindow: 200, tokenMultiplier: 2 });
  expect((await post(api, sized(100))).status).toBe(200);
  expect((await post(api, sized(101))).status).toBe(400);
  expect([overflows.map(({ tokens }) => tokens), rejections]).toEqual([[202], []]);
});

test.each([
  [
    "openai-chat",
    undefined,
    90,
    "you requested 110 tokens (90 in the messages, 20 in the completion)",
  ],
  [
    "openai-chat",
    "mistral",
    120,
    "Prompt contains 120 tokens, too large for model with 100 maximum",
  ],
  ["openai-chat", "gemini", 120, "(120) exceeds the maximum number of tokens allowed (100)"],
  ["anthropic", undefined, 90, "exceed context limit: 90 + 20 > 100"],
])("%s (%s) words its overflow", async (api, dialect, tokens, message) => {
  const { post } = await serve({ contextWindow: 100, dialect });
  const response = await post(api, sized(tokens), { model: "claude-opus-4-1", max_tokens: 20 });
  expect(await response.text()).toContain(message);
});

test.each([
  ["openai-chat", "max_completion_tokens", "length", "length"],
  ["openai-responses", "max_output_tokens", "incomplete", "incomplete"],
  ["anthropic", "max_tokens", "max_tokens", "model_context_window_exceeded"],
])("%s stops at the output limit and at the window", async (api, field, atLimit, atWindow) => {
  const { json, counts } = await serve({
    contextWindow: 100,
    overflow: "stop-reason",
    reply: () => words(30),
  });
  const limited = await json(api, sized(10), { [field]: 2 });
  expect(stopOf(limited)).toBe(atLimit);
  expect(JSON.stringify(limited)).toContain('" cat cat"');
  expect(stopOf(await json(api, sized(90)))).toBe(atWindow);
  expect(stopOf(await json(api, sized(150)))).toBe(atWindow);
  expect(counts).toEqual({ requests: 2, rejections: 0, overflows: 1 });
});

test.each([
  ["openai-chat", { overflow: "truncate" }, {}],
  ["openai-responses", {}, { truncation: "auto" }],
])("%s can drop the start in silence", async (api, options, extra) => {
  const { json, requests, overflows } = await serve({ contextWindow: 100, ...options });
  const { usage } = await json(api, [...sized(300), assistant("Yes"), user("Go")], extra);
  expect(usage.prompt_tokens ?? usage.input_tokens).toBe(13);
  expect([requests[0].text, overflows[0].tokens]).toEqual(["Yes\nGo", 310]);
});

test.each([
  ["openai-chat", undefined, (usage) => usage.prompt_tokens_details.cached_tokens],
  ["openai-chat", "deepseek", (usage) => usage.prompt_cache_hit_tokens],
  ["openai-responses", undefined, (usage) => usage.input_tokens_details.cached_tokens],
])("%s (%s) caches a repeated prefix that is long enough", async (api, dialect, read) => {
  const { json } = await serve({ dialect });
  const cached = async (...messages) => read((await json(api, messages)).usage);
  expect(await cached(...sized(2003))).toBe(0);
  expect(await cached(...sized(2003), assistant("Yes"), user("Go"))).toBe(2000);
  expect(await cached(user("New"), ...sized(2003))).toBe(0);
  expect(await cached(user("New"))).toBe(0);
});

test("Anthropic caches at marks, looks 20 blocks back, and reports three parts", async () => {
  const { json } = await serve();
  async function parts(blocks, extra = { cache_control: { type: "ephemeral" } }) {
    const { usage } = await json(
      "anthropic",
      [...sized(2003), ...Array(blocks).fill(user("Go"))],
      extra,
    );
    return [usage.cache_read_input_tokens, usage.cache_creation_input_tokens, usage.input_tokens];
  }
  expect(await parts(0, {})).toEqual([0, 0, 2003]);
  expect(await parts(0)).toEqual([0, 2000, 3]);
  expect(await parts(1)).toEqual([2000, 5, 3]);
  expect(await parts(30)).toEqual([0, 2150, 3]);
});
