import { anthropicModel, openaiChatModel, openaiResponsesModel } from "@windrow/model-adapters";
import { startStrictServer } from "@windrow/strict-server";
import { describe, expect, onTestFinished, test } from "vitest";
import { createAgent, memoryStore } from "./index.js";
import { anyInput, call, eventsOf, gate, ofType, read } from "./test-support/helpers.js";

describe.each([
  ["chat", openaiChatModel, "gpt-5"],
  ["Responses", openaiResponsesModel, "gpt-5"],
  ["Anthropic", anthropicModel, "claude-sonnet-4-5"],
  ["Anthropic, with bound thinking", anthropicModel, "claude-sonnet-5-6"],
  [
    "Mistral",
    (id, options) => openaiChatModel(id, { ...options, provider: "mistral" }),
    "mistral-large",
    { dialect: "mistral" },
  ],
])("%s", (_, adapter, id, serverOptions) => {
  async function serve(reply, options) {
    const server = await startStrictServer({ reply, ...serverOptions, ...options });
    onTestFinished(server.close);
    const settings = {
      baseUrl: `${server.url}/v1`,
      apiKey: "test",
      contextWindow: 16_000,
      maxOutputTokens: 500,
      maxRetries: 0,
    };
    return { server, model: adapter(id, settings) };
  }
  const thinking = (reply) => ({ reasoning: "Let me see.", ...reply });

  test("accepts what follows bad JSON, an abort, the step limit, silence and a new system prompt", async () => {
    const page = thinking(call("read", { page: 1 }));
    const script = [
      { fault: "broken-tool-json" },
      thinking(call("hang")),
      page,
      page,
      thinking({}),
      page,
      "Done.",
    ];
    const { server, model } = await serve(({ index }) => script[index]);
    const options = {
      model,
      store: memoryStore(),
      maxSteps: 2,
      tools: { read, hang: { input: anyInput, run: gate().wait } },
    };
    const agent = createAgent(options);
    for await (const event of agent.run("c", "One"))
      if (event.type === "tool-call" && event.name === "hang") break;
    expect((await agent.run("c", "Two")).reason).toBe("step_limit");
    expect((await agent.run("c", "Three")).text).toBe("");
    expect(
      (await createAgent({ ...options, system: "Deployed anew." }).run("c", "Four")).text,
    ).toBe("Done.");
    expect(server.rejections).toEqual([]);
  });

  test("recovers from an overflow in an open round", async () => {
    const reply = ({ index }) => (index < 14 ? thinking(call("read", { page: index })) : "Done.");
    const { server, model } = await serve(reply, { contextWindow: 3000 });
    const events = await eventsOf(
      createAgent({ model, tools: { read }, summarizer: false }).run("c", "Go"),
    );
    expect([ofType(events, "overflow").length, events.at(-1).text, server.rejections]).toEqual([
      1,
      "Done.",
      [],
    ]);
  });
});

test.each([
  ["claude-sonnet-5-6", { type: "disabled" }],
  ["claude-sonnet-4-5", undefined],
  ["claude-sonnet-4-5", { type: "enabled", budget_tokens: 1024 }],
])("a compaction leaves the thinking of %s at %j", async (id, thinking) => {
  const reply = ({ index }) =>
    index < 30 ? { reasoning: "Next.", ...call("read", { page: index }) } : "Done.";
  const server = await startStrictServer({ reply });
  onTestFinished(server.close);
  const model = anthropicModel(id, {
    baseUrl: `${server.url}/v1`,
    apiKey: "test",
    maxOutputTokens: 2000,
    body: { thinking },
  });
  const agent = createAgent({ model, tools: { read }, summarizer: false, maxInputTokens: 4000 });
  expect(ofType(await eventsOf(agent.run("c", "Go")), "compaction").length).toBeGreaterThan(1);
  for (const { body } of server.requests) expect(body.thinking).toEqual(thinking);
  expect(server.rejections).toEqual([]);
});
