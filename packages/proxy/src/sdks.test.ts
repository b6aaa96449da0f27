import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { fileText, shareExtending, startProxy, startStrict } from "./test-support/setup.js";

const STEPS = 200;
const TASK = { role: "user", content: "Read every file." };
const SCHEMA = { type: "object", properties: { path: { type: "string" } } };

/** Each loop streams every other request, and gives the model's last words. */
const LOOPS = {
  async "OpenAI chat"(url) {
    const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "dummy", maxRetries: 0 })
      .chat;
    const tools = [{ type: "function", function: { name: "read", parameters: SCHEMA } }];
    const request = { model: "local", max_tokens: 300, tools, messages: [TASK] };
    for (let step = 1; ; step++) {
      const reply =
        step % 2 ? completions.stream(request).finalChatCompletion() : completions.create(request);
      const { message } = (await reply).choices[0];
      if (!message.tool_calls) return message.content;
      const result = {
        role: "tool",
        tool_call_id: message.tool_calls[0].id,
        content: fileText(step),
      };
      request.messages.push(message, result);
    }
  },
  async "OpenAI Responses"(url) {
    const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "dummy", maxRetries: 0 });
    const tools = [{ type: "function", name: "read", parameters: SCHEMA }];
    const include = ["reasoning.encrypted_content"];
    const request = { model: "local", store: false, include, tools, input: [TASK] };
    for (let step = 1; ; step++) {
      const reply = await (step % 2
        ? responses.stream(request).finalResponse()
        : responses.create(request));
      const call = reply.output.find(({ type }) => type === "function_call");
      if (!call) return reply.output.at(-1).content[0].text;
      delete call.parsed_arguments;
      const result = {
        type: "function_call_output",
        call_id: call.call_id,
        output: fileText(step),
      };
      request.input.push(...reply.output, result);
    }
  },
  async Anthropic(url) {
    const { messages } = new Anthropic({ baseURL: url, apiKey: "dummy", maxRetries: 0 });
    const tools = [{ name: "read", input_schema: SCHEMA }];
    const thinking = { type: "adaptive" };
    const request = {
      model: "claude-sonnet-5-6",
      max_tokens: 300,
      thinking,
      tools,
      messages: [TASK],
    };
    for (let step = 1; ; step++) {
      const { content } = await (step % 2
        ? messages.stream(request).finalMessage()
        : messages.create(request));
      const call = content.find(({ type }) => type === "tool_use");
      if (!call) return content.at(-1).text;
      const result = { type: "tool_result", tool_use_id: call.id, content: fileText(step) };
      request.messages.push({ role: "assistant", content }, { role: "user", content: [result] });
    }
  },
};

const readUntil =
  (last) =>
  ({ steps }) => {
    const step = Number(/^Step (\d+)/.exec(steps.at(-1).text)?.[1] ?? 0);
    const calls = [{ name: "read", input: { path: `src/file${step}.ts` } }];
    return step === last ? "Done." : { reasoning: "Next.", calls };
  };

test.each(Object.keys(LOOPS))(
  "%s's SDK runs a long loop in a window that nobody named",
  async (name) => {
    const upstream = await startStrict({ contextWindow: 8000, reply: readUntil(STEPS) });
    const proxy = await startProxy(upstream);

    expect(await LOOPS[name](proxy.url)).toBe("Done.");
    expect(upstream.rejections).toEqual([]);
    expect(upstream.requests).toHaveLength(STEPS + 1);
    expect(upstream.counts.overflows).toBeLessThanOrEqual(2);
    expect(shareExtending(upstream.requests)).toBeGreaterThanOrEqual(0.9);
    expect(proxy.ofType("skipped")).toEqual([]);

    const [conversation, ...others] = proxy.conversations();
    expect(others).toEqual([]);
    expect(conversation.requests).toBe(STEPS + 1);
    expect(conversation.compactions).toBeGreaterThan(2);
    expect(conversation.lastTokens).toBeLessThan(8000);
  },
);

test.each([
  ["OpenAI chat", "stream-error"],
  ["OpenAI Responses", "stream-error"],
  ["Anthropic", "stream-error"],
  ["Anthropic", "stop-reason"],
])("%s's SDK never sees an overflow that comes as a %s", async (name, overflow) => {
  // With one step more or less, the overflow falls on a streamed request or on a plain one.
  for (const contextWindow of [2000, 2060, 2120]) {
    const upstream = await startStrict({ contextWindow, overflow, reply: readUntil(24) });
    const proxy = await startProxy(upstream);
    expect(await LOOPS[name](proxy.url)).toBe("Done.");
    expect(upstream.counts.overflows).toBeGreaterThan(0);
  }
});
