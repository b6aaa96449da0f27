// The manual shows the files in examples/, letter for letter, and they run here as they are.
import { readdirSync, readFileSync } from "node:fs";
import { MemorySaver } from "@langchain/langgraph";
import { tool as agentsTool } from "@openai/agents";
import { tool as aiTool } from "ai";
import { tool as langchainTool } from "langchain";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import * as middleware from "../examples/ai-sdk-middleware.js";
import * as prepareStep from "../examples/ai-sdk-prepare-step.js";
import { chat } from "../examples/ai-sdk-route.js";
import * as anthropicLoop from "../examples/anthropic-loop.js";
import * as meter from "../examples/context-meter.js";
import * as langchain from "../examples/langchain.js";
import { buildGraph } from "../examples/langgraph.js";
import * as mastra from "../examples/mastra.js";
import * as agents from "../examples/openai-agents.js";
import * as openaiLoop from "../examples/openai-loop.js";
import * as responsesLoop from "../examples/openai-responses-loop.js";
import { expectEachSummaryOnce, isSummary, jsonStore, READ } from "./test-support/scenario.js";
import { readPage, RULE, startModel, task } from "./test-support/scenario.js";

// The providers' default clients read their address once, on import, so all go through one place.
const target = vi.hoisted(() => {
  const [standIn, realFetch] = ["http://127.0.0.1:1", fetch];
  const current = { url: standIn };
  vi.stubEnv("OPENAI_BASE_URL", `${standIn}/v1`).stubEnv("ANTHROPIC_BASE_URL", standIn);
  vi.stubEnv("OPENAI_API_KEY", "none").stubEnv("ANTHROPIC_API_KEY", "none");
  vi.stubGlobal("fetch", (url, init) => {
    if (!String(url).startsWith(`${standIn}/`)) throw new Error(`Not the test's server: ${url}`);
    return realFetch(String(url).replace(standIn, current.url), init);
  });
  return current;
});

async function serve(script) {
  const server = await startModel(script);
  target.url = server.url;
  return server;
}

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");
/** About 9,000 tokens, so that the examples' own limits are soon reached. */
const longPage = (input) => readPage(input) + " Nothing else of note is on this line.".repeat(1000);
const aiTools = { read: aiTool({ ...READ, inputSchema: READ.schema, execute: longPage }) };
const parameters = z.toJSONSchema(READ.schema);

test("the pages show every example, and no other code", () => {
  const pages = read("../../../docs/frameworks.md") + read("../../../docs/recipes.md");
  const shown = [...pages.matchAll(/^```ts.*?\n(.*?)^```$/gms)].map(([, code]) => code);
  const files = readdirSync(new URL("../examples", import.meta.url));
  expect(shown.sort()).toEqual(files.map((file) => read(`../examples/${file}`)).sort());
});

test.for([
  ["AI SDK middleware", (text) => middleware.ask(text, aiTools)],
  ["AI SDK prepareStep", (text) => prepareStep.ask(text, aiTools)],
  ["Mastra", (text) => mastra.ask(text, aiTools)],
  ["LangChain", (text) => langchain.ask(text, [langchainTool(longPage, READ)])],
  [
    "Agents SDK",
    (text) =>
      agents.ask(text, [agentsTool({ ...READ, parameters: READ.schema, execute: longPage })]),
  ],
] as const)("%s", async ([, ask]) => {
  const server = await serve({ contextWindow: 110_000, reasoning: true });
  expect(await ask(task(14))).toBe("Done.");
  expect(server.counts).toMatchObject({ overflows: 0, rejections: 0 });
  expect(server.requests.at(-1)!.text).toContain("windrow");
});

const userMessage = (id: string, text: string) => ({
  id,
  role: "user",
  parts: [{ type: "text", text }],
});

/** The route, over storage that keeps only text. */
function startRoute(server) {
  const [states, messages] = [jsonStore(), jsonStore()];
  const chats = {
    loadMessages: async (id) => (await messages.load(id)) ?? [],
    saveMessages: messages.save,
    loadState: states.load,
    saveState: states.save,
  };
  const tools = { read: aiTool({ ...READ, inputSchema: READ.schema, execute: readPage }) };
  return async function post(message) {
    const request = new Request(server.url, {
      method: "POST",
      body: JSON.stringify({ id: "chat-1", message }),
    });
    const background: Promise<void>[] = [];
    await (await chat(request, chats, tools, (work) => background.push(work))).text();
    await Promise.all(background);
    return chats.loadMessages("chat-1");
  };
}

test("the serverless route goes on from stored UIMessages and state", async () => {
  const server = await serve({ contextWindow: 4000, reasoning: true });
  const post = startRoute(server);
  let stored;
  for (const book of ["north", "south", "east", "west"]) {
    stored = await post(userMessage(book, task(18, book)));
    expect(stored.at(-1).parts.at(-1).text).toBe("Done.");
  }
  // The route's limit is far over this window. It learns that once for all four requests, and
  // tries once more after 48 answers, because this API does not state its window.
  expect(server.overflows).toHaveLength(2);
  expect(server.rejections).toEqual([]);
  expect(stored).toHaveLength(8);
  expect(JSON.stringify(stored)).not.toContain("windrow");
  expect(server.requests.findLast((request) => !isSummary(request))!.text).toContain(task(18));
  expectEachSummaryOnce(server);
});

test("to edit or regenerate in the route pays for no summary again", async () => {
  const server = await serve({ contextWindow: 6000 });
  const post = startRoute(server);
  const countSummaries = () => server.requests.filter(isSummary).length;
  for (const book of ["north", "south"]) await post(userMessage(book, task(24, book)));
  await post(userMessage("last", "Where is the first?"));
  const [summaries, asked] = [
    countSummaries(),
    server.requests.findLast((it) => !isSummary(it))!.text,
  ];
  expect(asked).toMatch(/Summary \d+/);

  expect(await post(userMessage("last", "Where is the first?"))).toHaveLength(6);
  expect(server.requests.at(-1)!.text).toBe(asked);
  expect(await post(userMessage("last", "Where is the other?"))).toHaveLength(6);
  expect(server.requests.at(-1)!.text).toBe(asked.replace("the first?", "the other?"));
  expect(countSummaries()).toBe(summaries);

  expect(await post(userMessage("south", "Where is north?"))).toHaveLength(4);
  expect(server.requests.at(-1)!.text).not.toContain("south");
});

test("the meter's divider follows the last message that the model is no longer sent", async () => {
  const server = await serve({ contextWindow: 110_000 });
  const padding = " The shelves were counted again.".repeat(100);
  const messages = Array.from({ length: 401 }, (_, index) => ({
    ...userMessage(`m${index}`, `Where is depot ${index}?${padding}`),
    role: index % 2 ? "assistant" : "user",
  }));
  const storage = { key: "chat-1", ...jsonStore() };
  async function meterFor(history) {
    const events = (await (await meter.reply(history, storage)).text()).match(/^data: \{.*/gm)!;
    return JSON.parse(events.at(-1)!.slice(6)).messageMetadata;
  }
  expect(await meterFor(messages.slice(0, 3))).toEqual({ used: expect.closeTo(0.02, 1) });

  const { used, dividerAfter } = await meterFor(messages);
  const { steps, tokens } = server.requests.at(-1)!;
  const kept = messages.slice(messages.findIndex(({ id }) => id === dividerAfter) + 1);
  const sent = steps.filter(({ text }) => text.startsWith("Where is depot"));
  expect(sent.map(({ text }) => text.split("?")[0])).toEqual(
    kept.map(({ parts }) => parts[0].text.split("?")[0]),
  );
  expect(used).toBeCloseTo(tokens / 100_000, 0.7);
  // The divider stays where it is until the next compaction.
  const longer = [...messages, ...messages.slice(1, 3).map((it) => ({ ...it, id: `${it.id}b` }))];
  expect(await meterFor(longer)).toMatchObject({ dividerAfter });
});

test("the hand-built graph keeps its messages whole, and its state in the checkpoint", async () => {
  const server = await serve({ contextWindow: 4000, reasoning: true });
  const checkpointer = new MemorySaver();
  let state;
  for (const book of ["north", "south"]) {
    const graph = buildGraph([langchainTool(readPage, READ)]).compile({ checkpointer });
    const input = { messages: [{ role: "user", content: task(18, book) }] };
    state = await graph.invoke(input, {
      configurable: { thread_id: "chat-1" },
      recursionLimit: 100,
    });
    expect(state.messages.at(-1).text).toBe("Done.");
  }
  expect(state.messages).toHaveLength(76);
  expect(server.counts).toMatchObject({ overflows: 1, rejections: 0 });
  expect(server.requests.at(-1)!.text).toContain(RULE);
});

const openaiTools = [{ type: "function", function: { name: READ.name, parameters } }];
const anthropicTools = [{ name: READ.name, input_schema: parameters }];
const LOOPS = {
  OpenAI: (history, page) =>
    openaiLoop.runAgent(history, openaiTools, async (_, json) => page(JSON.parse(json))),
  "OpenAI Responses": (history, page) =>
    responsesLoop.runAgent(
      history,
      [{ type: "function", name: READ.name, parameters }],
      async (_, json) => page(JSON.parse(json)),
    ),
  Anthropic: async (history, page) =>
    (await anthropicLoop.runAgent(history, anthropicTools, async (_, input) => page(input)))
      .content[0].text,
};

test.for(Object.entries(LOOPS))("the %s loop retries an overflow", async ([, loop]) => {
  const server = await serve({ reasoning: true });
  const history = [{ role: "user", content: task(60) }];
  // One page leaps over the window. A request that nearly filled it would have its reply cut off.
  const page = (input) => readPage(input).repeat(input.page === 28 ? 9 : 1);
  expect(await loop(history, page)).toBe("Done.");
  expect(server.counts).toMatchObject({ overflows: 1, rejections: 0 });
  expect(server.requests.at(-1)!.text).toContain(RULE);
  expect(JSON.stringify(history).match(/the watchword is/g)).toHaveLength(68);
  expect(JSON.stringify(history)).not.toContain("windrow");
});

test("the Anthropic loop asks again with less when the reply finds the window full", async () => {
  const server = await serve({ overflow: "stop-reason", reasoning: true });
  const history = [{ role: "user", content: task(60) }];
  expect(await LOOPS.Anthropic(history, readPage)).toBe("Done.");
  expect(server.counts.rejections).toBe(0);
  expect(server.counts.overflows).toBeLessThanOrEqual(2);
  expect(history).toHaveLength(122);
});

test.for(Object.entries(LOOPS))("the %s loop learns from usage", async ([, loop]) => {
  const server = await serve({ contextWindow: 160_000, tokenMultiplier: 3 });
  expect(await loop([{ role: "user", content: task(9) }], longPage)).toBe("Done.");
  expect(server.counts.overflows).toBe(0);
  expect(server.requests.at(-1)!.text).toContain("windrow");
});

test("the Anthropic loop moves its cache mark, and patches only an edited request", async () => {
  const server = await serve({ reasoning: true });
  await LOOPS.Anthropic([{ role: "user", content: task(60) }], readPage);
  const { requests } = server;
  for (const { steps, text, rawBody } of requests) {
    expect(steps.flatMap(({ cacheMark }, index) => (cacheMark ? index : []))).toEqual([
      0,
      steps.length - 1,
    ]);
    expect(rawBody.includes("drop_block")).toBe(text.includes("windrow"));
  }
  // A moved mark is no edit of the history: only a compaction breaks the prefix.
  const breaks = requests.filter(
    ({ text }, index) => !text.startsWith(requests[index - 1]?.text ?? ""),
  );
  expect(breaks.length).toBeGreaterThan(0);
  expect(breaks.length).toBeLessThan(6);
});
