// What providers and apps do on their own side, met through each framework.
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { Runner, tool as agentsTool, toolSearchTool } from "@openai/agents";
import { compact, type Receipt } from "@windrow/compaction";
import { generateText, jsonSchema, stepCountIs, wrapLanguageModel } from "ai";
import { createAgent, tool as langchainTool } from "langchain";
import { describe, expect, test } from "vitest";
import * as ai from "./ai-sdk.js";
import * as lc from "./langchain.js";
import * as agents from "./openai-agents.js";
import { agentItems } from "./openai-agents/format.js";
import { MODELS, tools } from "./test-support/ai-sdk.js";
import { ask, claude, openai, tools as langchainTools } from "./test-support/langchain.js";
import { agentFor, read } from "./test-support/openai-agents.js";
import { OPENING, READ, readPage, startModel, task } from "./test-support/scenario.js";

function watched(maxTokens = 3000) {
  const receipts: Receipt[] = [];
  return { receipts, options: { maxTokens, onReceipt: (receipt) => receipts.push(receipt) } };
}

describe("a history that the server holds is left alone, with a warning", () => {
  const long = readPage({ book: "east", page: 1 }).repeat(5);
  const SEND = {
    async "AI SDK"(server, options, previousResponseId) {
      const middleware = ai.compactionMiddleware(options);
      const model = wrapLanguageModel({ model: MODELS.responses(server), middleware });
      await generateText({
        model,
        prompt: long,
        providerOptions: { openai: { previousResponseId } },
      });
    },
    async LangChain(server, options, previous_response_id) {
      const model = openai(server, { useResponsesApi: true }).withConfig({ previous_response_id });
      await createAgent({ model, middleware: [lc.compactionMiddleware(options)] }).invoke(
        ask(long),
      );
    },
  };

  test.for(Object.entries(SEND))("%s", async ([, send]) => {
    const server = await startModel();
    const { response } = await generateText({ model: MODELS.responses(server), prompt: OPENING });
    const { receipts, options } = watched(500);
    await send(server, options, response.id);
    expect(server.requests.at(-1)!.text).toContain(long);
    expect(receipts).toMatchObject([
      { compacted: false, warnings: [expect.stringMatching(/server holds/)] },
    ]);
  });

  test("Agents SDK", async () => {
    const server = await startModel();
    const { receipts, options } = watched();
    const runner = new Runner({ callModelInputFilter: agents.compactionFilter(options) });
    const { lastResponseId: previousResponseId } = await runner.run(agentFor(server), OPENING);
    const { finalOutput } = await runner.run(agentFor(server), task(2), { previousResponseId });
    expect(finalOutput).toBe("Done.");
    expect(receipts.at(-1)).toMatchObject({
      repairs: [],
      warnings: [expect.stringMatching(/server holds/)],
    });
  });
});

describe("Claude's thinking stays as the caller set it", () => {
  const SEND = {
    middleware: (server, settings) => {
      const middleware = ai.compactionMiddleware({ maxTokens: 2500 });
      const model = wrapLanguageModel({ model: MODELS.anthropic(server), middleware });
      return generateText({
        model,
        tools,
        prompt: task(12),
        stopWhen: stepCountIs(20),
        ...settings,
      });
    },
    prepareStep: (server, settings) => {
      const prepareStep = ai.compactionStep({ maxTokens: 2500, tools });
      const model = MODELS.anthropic(server);
      return generateText({
        model,
        tools,
        prepareStep,
        prompt: task(12),
        stopWhen: stepCountIs(20),
        ...settings,
      });
    },
    langchain: (server, thinking) => {
      const middleware = [lc.compactionMiddleware({ maxTokens: 2500 })];
      const agent = createAgent({
        model: claude(server, { thinking }),
        tools: langchainTools,
        middleware,
      });
      return agent.invoke(ask(task(12)), { recursionLimit: 100 });
    },
  };
  const set = (thinking) => ({ providerOptions: { anthropic: { thinking } } });
  const adaptive = { type: "adaptive", display: "summarized" };

  test.for([
    ["middleware", { reasoning: "none" }, false],
    ["middleware", { reasoning: "high" }, false],
    ["middleware", set({ type: "between_tools" }), false],
    ["middleware", set(adaptive), true],
    ["prepareStep", { reasoning: "high" }, false],
    ["prepareStep", set({ type: "between_tools" }), false],
    ["langchain", { type: "between_tools" }, false],
    ["langchain", adaptive, true],
  ] as const)("%s with %j", async ([name, settings, isPatched]) => {
    const server = await startModel({ reasoning: true, contextWindow: undefined });
    await SEND[name](server, settings);
    const [first, last] = [server.requests[0]!, server.requests.at(-1)!];
    expect(server.rejections).toEqual([]);
    expect(last.text).toContain("windrow");
    const { block_binding, ...thinking } = last.body.thinking;
    expect(thinking).toEqual(first.body.thinking);
    expect(!!block_binding).toBe(isPatched);
  });

  test("thinking that a lost state leaves stale costs one more try", async () => {
    const server = await startModel({ reasoning: true, contextWindow: undefined });
    const { responseMessages } = await SEND.middleware(server, {});
    const middleware = ai.compactionMiddleware({ maxTokens: 100_000 });
    const model = wrapLanguageModel({ model: MODELS.anthropic(server), middleware });
    const say = (content) => ({ role: "user", content });
    const messages = [say(task(12)), ...responseMessages, say("Where is it?")];
    expect((await generateText({ model, tools, messages })).text).toBe("Here.");
    expect(server.rejections.length).toBeGreaterThan(0);
  });
});

describe("deferred tools are not counted in full", () => {
  const names = Array.from({ length: 40 }, (_, index) => `tool_${index}`);
  const properties = { text: { type: "string", description: readPage({ book: "west", page: 1 }) } };
  const schema = { type: "object", properties, required: ["text"], additionalProperties: false };
  const stop = () => Promise.reject(new Error("Counted."));
  const SEND = {
    prepareStep(server, options) {
      const deferred = {
        inputSchema: jsonSchema(schema),
        providerOptions: { anthropic: { deferLoading: true } },
      };
      const tools = Object.fromEntries(names.map((name) => [name, deferred]));
      const prepareStep = ai.compactionStep({ ...options, tools });
      return generateText({ model: MODELS.anthropic(server), tools, prepareStep, prompt: OPENING });
    },
    LangChain(server, options) {
      const tools = names.map((name) =>
        langchainTool(stop, { name, schema, extras: { defer_loading: true } }),
      );
      const middleware = [lc.compactionMiddleware(options)];
      return createAgent({ model: claude(server), tools, middleware }).invoke(ask(OPENING));
    },
    "Agents SDK"(server, options) {
      const tools = names.map((name) =>
        agentsTool({
          name,
          description: "",
          parameters: schema,
          deferLoading: true,
          execute: stop,
        }),
      );
      const agent = agentFor(server, undefined, { tools: [...tools, toolSearchTool()] });
      return new Runner({ callModelInputFilter: agents.compactionFilter(options) }).run(
        agent,
        OPENING,
      );
    },
  };

  test.for(Object.entries(SEND))("%s", async ([, send]) => {
    const server = await startModel({ contextWindow: undefined });
    const { receipts, options } = watched();
    await send(server, options);
    expect(receipts[0]!.tokensAfter).toBeLessThan(1500);
  });
});

describe("a provider's own compaction survives ours", () => {
  const item = { type: "compaction", id: "cmp_1", encrypted_content: "c2VhbGVk" };
  const block = { type: "compaction", content: "Billing is moving." };
  const pages = Array.from({ length: 30 }, (_, page) => readPage({ book: "north", page }));
  const after = (opening) => [
    new HumanMessage(OPENING),
    opening,
    ...pages.flatMap((page) => [new HumanMessage("Go on."), new AIMessage(page)]),
    new HumanMessage("Go on."),
  ];

  test.for([
    ["Claude's block", new AIMessage({ content: [block, { type: "text", text: "Ready." }] })],
    [
      "Claude's block among standard ones",
      new AIMessage({ content: [{ type: "non_standard", value: block }] }),
    ],
    ["OpenAI's item", new AIMessage({ content: "Ready.", response_metadata: { output: [item] } })],
  ])("LangChain: %s", async ([, opening]) => {
    const { messages, recap } = await compact(after(opening), {
      format: lc.langchain,
      maxTokens: 1500,
    });
    expect(recap).toBeDefined();
    expect(messages).toContain(opening);
  });

  test("Agents SDK", async () => {
    const reply = (text) => ({
      role: "assistant",
      status: "completed",
      content: [{ type: "output_text", text }],
    });
    const goOn = { role: "user", content: "Go on." };
    const history = [item, ...pages.flatMap((page) => [goOn, reply(page)]), goOn];
    const { messages, recap } = await compact(history, { format: agentItems, maxTokens: 1500 });
    expect(recap).toBeDefined();
    expect(messages).toContain(item);
  });
});

describe("recall goes by another name beside the app's own", () => {
  const own = { name: "recall", description: "The app's notes", schema: READ.schema };
  const script = { recall: "northxxx", recallName: "search_history" };
  const named = { name: "search_history" };

  test("LangChain", async () => {
    const server = await startModel(script);
    const tools = [langchainTools[0], langchainTool(() => "", own), lc.recallTool(named)];
    const middleware = [lc.compactionMiddleware({ maxTokens: 2500 })];
    const agent = createAgent({ model: openai(server), tools, middleware });
    const { messages } = await agent.invoke(ask(task(16)), { recursionLimit: 100 });
    expect(messages.at(-1).text).toContain("the watchword is northxxx");
    expect(server.requests.at(-2)!.text).toContain("search_history");
  });

  test("Agents SDK", async () => {
    const server = await startModel(script);
    const tools = [
      read,
      agentsTool({ ...own, parameters: own.schema, execute: () => "" }),
      agents.recallTool(named),
    ];
    const runner = new Runner({
      callModelInputFilter: agents.compactionFilter({ maxTokens: 2500 }),
    });
    const { finalOutput } = await runner.run(agentFor(server, undefined, { tools }), task(16), {
      maxTurns: 30,
    });
    expect(finalOutput).toContain("the watchword is northxxx");
    expect(server.requests.at(-2)!.text).toContain("search_history");
  });
});
