import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { serve, user, words } from "./test-support/client.js";

const calls = [{ name: "read", input: { path: "é😀.txt" } }, { name: "list" }];
const reply = ({ steps }) =>
  steps.at(-1).role === "tool" ? "Done." : { reasoning: "Hmm.", text: "Looking.", calls };
const openAi = ({ url }) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "none", maxRetries: 0 });
const anthropic = ({ url }) => new Anthropic({ baseURL: url, apiKey: "none", maxRetries: 0 });

function expectToolRound(server) {
  expect(server.requests[1].steps).toMatchObject([
    { role: "user", text: "Go" },
    {
      role: "assistant",
      text: "Looking.",
      calls: [
        { name: "read", arguments: '{"path":"é😀.txt"}' },
        { name: "list", arguments: "{}" },
      ],
    },
    { role: "tool", text: "ok" },
    { role: "tool", text: "ok" },
  ]);
}

describe.each([false, true])("with stream: %s", (stream) => {
  test("the openai package runs a tool round on chat", async () => {
    const server = await serve({ reply });
    const { completions } = openAi(server).chat;
    const messages = [user("Go")];
    const ask = () =>
      stream
        ? completions
            .stream({ model: "m", messages, stream_options: { include_usage: true } })
            .finalChatCompletion()
        : completions.create({ model: "m", messages });
    const [{ message, finish_reason }] = (await ask()).choices;
    expect(finish_reason).toBe("tool_calls");
    messages.push(
      message,
      ...message.tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "ok" })),
    );
    const last = await ask();
    expect(last.choices[0].message.content).toBe("Done.");
    expect(last.usage.prompt_tokens).toBe(server.requests[1].tokens);
    expectToolRound(server);
  });

  test("the openai package runs a tool round on Responses", async () => {
    const server = await serve({ reply });
    const { responses } = openAi(server);
    const body = {
      model: "m",
      input: [user("Go")],
      store: false,
      include: ["reasoning.encrypted_content"],
    };
    const ask = () => (stream ? responses.stream(body).finalResponse() : responses.create(body));
    const { output } = await ask();
    body.input.push(
      ...output,
      ...output
        .slice(2)
        .map(({ call_id }) => ({ type: "function_call_output", call_id, output: "ok" })),
    );
    const last = await ask();
    expect(last.output_text).toBe("Done.");
    expect(last.usage.input_tokens).toBe(server.requests[1].tokens);
    expect(server.requests[1].steps[1].reasoning).toBe("Hmm.");
    expectToolRound(server);
  });

  test("Anthropic's package runs a tool round", async () => {
    const server = await serve({ reply });
    const { messages } = anthropic(server);
    const body = { model: "m", max_tokens: 100, messages: [user("Go")] };
    const ask = () => (stream ? messages.stream(body).finalMessage() : messages.create(body));
    const { content, stop_reason } = await ask();
    expect(stop_reason).toBe("tool_use");
    body.messages.push(
      { role: "assistant", content },
      user(
        content.slice(2).map(({ id }) => ({ type: "tool_result", tool_use_id: id, content: "ok" })),
      ),
    );
    const last = await ask();
    expect(last.content).toMatchObject([{ text: "Done." }]);
    expect(last.usage.input_tokens).toBe(server.requests[1].tokens);
    expect(server.requests[1].steps[1].reasoning).toBe("Hmm.");
    expectToolRound(server);
  });
});

test.each(["error", "stream-error"])("the SDKs throw an overflow sent as %s", async (overflow) => {
  const server = await serve({ contextWindow: 50, overflow });
  const messages = [user(words(100))];
  await expect(
    openAi(server).chat.completions.stream({ model: "m", messages }).done(),
  ).rejects.toThrow(
    "maximum context length is 50 tokens. However, your messages resulted in 107 tokens",
  );
  await expect(
    openAi(server).responses.stream({ model: "m", input: messages }).done(),
  ).rejects.toThrow("exceeds the context window");
  await expect(
    anthropic(server).messages.stream({ model: "m", max_tokens: 9, messages }).done(),
  ).rejects.toThrow("prompt is too long: 107 tokens > 50 maximum");
  expect(server.counts).toEqual({ requests: 0, rejections: 0, overflows: 3 });
});
