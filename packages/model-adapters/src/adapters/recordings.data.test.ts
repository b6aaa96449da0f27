import { readdirSync, readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import fc from "fast-check";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { generate } from "../index.js";
import { collect, connect, HELLO, replaying, streamed } from "../test-support/setup.js";

const FOLDER = `${process.env.WINDROW_DATA}/providers/streams`;
const FILES = readdirSync(FOLDER).filter((name) => /\.(sse|jsonl)$/.test(name));
const apiOf = (name) => name.split("-")[0];

function bodyOf(name: string): Buffer {
  const text = readFileSync(`${FOLDER}/${name}`, "utf8");
  if (name.endsWith(".sse")) return Buffer.from(text);
  const lines = text.trim().split("\n");
  const events =
    apiOf(name) === "chat"
      ? [...lines, "[DONE]"].map((line) => `data: ${line}\n\n`)
      : lines.map((line) => `event: ${JSON.parse(line).type}\ndata: ${line}\n\n`);
  return Buffer.from(events.join(""));
}

const tokens = (inputTokens, cacheReadTokens, outputTokens, cacheWriteTokens = 0) => ({
  inputTokens,
  cacheReadTokens,
  outputTokens,
  cacheWriteTokens,
});
const WEATHER = [["weather", { location: "San Francisco" }]];

/** Read from the recordings, for streams that no official SDK answers for. */
const AS_READ = {
  "chat-deepseek-reasoning-tool.jsonl": { text: "", calls: WEATHER, usage: tokens(339, 320, 83) },
  "chat-xai-reasoning-tool.jsonl": { text: "", calls: WEATHER, usage: tokens(307, 306, 253) },
  "chat-mistral-tool-no-index.jsonl": { text: "", calls: WEATHER, usage: tokens(124, 0, 22) },
  "chat-mistral-tool-empty-name.jsonl": {
    text: "",
    calls: [["webSearchTool", { query: "current Berlin weather" }]],
    usage: tokens(171, 128, 14),
  },
  "chat-mistral-thinking.jsonl": { text: "2 + 2 = 4", calls: [], usage: tokens(10, 0, 46) },
  "chat-qwen-tool-empty-id.jsonl": { text: "", calls: WEATHER, usage: tokens(295, 0, 22) },
  "chat-groq-error.sse": { kind: "invalid_request" },
  "chat-openrouter-error.sse": { kind: "invalid_request" },
  "responses-error.jsonl": { kind: "quota" },
};

function valueOf(json: string) {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

async function readWithSdk(name: string) {
  const fetch = async () =>
    new Response(bodyOf(name), { headers: { "content-type": "text/event-stream" } });
  const options = { apiKey: "none", baseURL: "http://127.0.0.1:1", fetch };
  if (apiOf(name) === "anthropic") {
    const { content, usage } = await new Anthropic(options).messages
      .stream({ model: "m", max_tokens: 9, messages: [] })
      .finalMessage();
    const [read, written] = [usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
    return {
      text: content.map((block) => block.text ?? "").join(""),
      calls: content
        .filter(({ type }) => type === "tool_use")
        .map(({ name, input }) => [name, input]),
      usage: tokens(usage.input_tokens + read + written, read, usage.output_tokens, written),
      signatures: content.map((block) => block.signature ?? block.data).filter(Boolean),
    };
  }
  if (apiOf(name) === "responses") {
    const stream = new OpenAI(options).responses.stream({ model: "m", input: "" });
    const signatures = [];
    stream.on(
      "response.output_item.done",
      ({ item }) => item.encrypted_content && signatures.push(item.encrypted_content),
    );
    const { output, usage } = await stream.finalResponse();
    return {
      text: output
        .flatMap((item) => item.content ?? [])
        .map(({ text }) => text)
        .join(""),
      calls: output
        .filter(({ type }) => type === "function_call")
        .map((call) => [call.name, valueOf(call.arguments)]),
      usage: tokens(
        usage.input_tokens,
        usage.input_tokens_details.cached_tokens,
        usage.output_tokens,
      ),
      signatures,
    };
  }
  const { choices, usage } = await new OpenAI(options).chat.completions
    .stream({ model: "m", messages: [] })
    .finalChatCompletion();
  const { content, tool_calls = [] } = choices[0].message;
  return {
    text: content ?? "",
    calls: tool_calls.map((call) => [call.function.name, valueOf(call.function.arguments)]),
    usage: tokens(
      usage.prompt_tokens,
      usage.prompt_tokens_details?.cached_tokens ?? 0,
      usage.completion_tokens,
    ),
  };
}

async function readWithAdapter(model) {
  const events = await collect(model.stream(HELLO)).catch((error) => error);
  if (!Array.isArray(events)) return { kind: events.kind };
  const { message, usage } = events.at(-1);
  const of = (type) => message.parts.filter((part) => part.type === type);
  const text = of("text")
    .map((part) => part.text)
    .join("");
  expect(streamed(events, "text")).toBe(text);
  if (of("reasoning").length > 0)
    expect(streamed(events, "reasoning")).toBe(
      of("reasoning")
        .map((part) => part.text)
        .join(""),
    );
  const calls = events
    .filter(({ type }) => type === "tool-call")
    .map(({ call }) => [call.name, valueOf(call.input)]);
  return {
    text,
    calls,
    usage,
    signatures: of("reasoning").flatMap((part) => part.signature ?? []),
  };
}

test("there are recordings", () => expect(FILES.length).toBeGreaterThanOrEqual(22));

describe.each(FILES)("%s", (name) => {
  const [api, body] = [apiOf(name), bodyOf(name)];

  test("reads the same wherever its bytes are cut", async () => {
    const known = AS_READ[name] ?? (await readWithSdk(name));
    const expected = known.kind ? known : { signatures: [], ...known };
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.nat(body.length), { maxLength: 60, size: "max" }),
        async (cuts) => {
          const edges = [0, ...cuts.sort((a, b) => a - b), body.length];
          const chunks = edges.slice(1).map((end, index) => body.subarray(edges[index], end));
          expect(await readWithAdapter(replaying(api, chunks))).toEqual(expected);
        },
      ),
      { numRuns: 40 },
    );
    const withCrlf = `\ufeff${body.toString().replaceAll("\n", "\r\n")}`;
    const { model } = await connect(api, {
      reply: () => ({ fault: "raw", body: withCrlf, cuts: [1, 99, 500] }),
    });
    expect(await readWithAdapter(model)).toEqual(expected);
  });

  test("is an error when cut short", async () => {
    const end = Buffer.byteLength(body.toString().trimEnd());
    const eventEnds = [...body.toString("latin1").matchAll(/\n\n/g)].map(({ index }) => index + 2);
    const random = fc.sample(fc.nat(end - 1), 20);
    for (const length of [
      0,
      end - 1,
      ...random,
      ...eventEnds.filter((at) => at < end).slice(-25),
    ]) {
      await expect(
        generate(replaying(api, [body.subarray(0, length)]), HELLO),
      ).rejects.toMatchObject({
        kind: expect.stringMatching(`network|invalid_response|${AS_READ[name]?.kind}`),
      });
    }
  });
});
