// The manual shows the files in examples/, letter for letter, and they run here as they are.
import { readdirSync, readFileSync } from "node:fs";
import { setTracingDisabled, tool as agentsTool } from "@openai/agents";
import { tool as aiTool } from "ai";
import { tool as langchainTool } from "langchain";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import * as middleware from "../examples/ai-sdk-middleware.js";
import * as prepareStep from "../examples/ai-sdk-prepare-step.js";
import { chat } from "../examples/ai-sdk-route.js";
import * as anthropicLoop from "../examples/anthropic-loop.js";
import * as langchain from "../examples/langchain.js";
import * as agents from "../examples/openai-agents.js";
import * as openaiLoop from "../examples/openai-loop.js";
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
setTracingDisabled(true);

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

test("the serverless route goes on from stored UIMessages and state", async () => {
  const server = await serve({ contextWindow: 4000, reasoning: true });
  const [states, messages] = [jsonStore(), jsonStore()];
  const chats = {
    loadMessages: async (id) => (await messages.load(id)) ?? [],
    saveMessages: messages.save,
    loadState: states.load,
    saveState: states.save,
  };
  const tools = { read: aiTool({ ...READ, inputSchema: READ.schema, execute: readPage }) };
  const books = ["north", "south", "east", "west"];
  for (const book of books) {
    const message = { id: book, role: "user", parts: [{ type: "text", text: task(18, book) }] };
    const body = JSON.stringify({ id: "chat-1", message });
    const response = await chat(new Request(server.url, { method: "POST", body }), chats, tools);
    await response.text();
    expect((await chats.loadMessages("chat-1")).at(-1).parts.at(-1).text).toBe("Done.");
  }
  // The route's limit is far over this window, which it learns once for all four requests.
  expect(server.overflows).toHaveLength(1);
  expect(server.rejections).toEqual([]);
  expect(await chats.loadMessages("chat-1")).toHaveLength(8);
  expect(messages.rows.get("chat-1")).not.toContain("windrow");
  expect(server.requests.findLast((request) => !isSummary(request))!.text).toContain(task(18));
  expectEachSummaryOnce(server);
});

const openaiTools = [{ type: "function", function: { name: READ.name, parameters } }];
const anthropicTools = [{ name: READ.name, input_schema: parameters }];
const LOOPS = {
  OpenAI: (history, page) =>
    openaiLoop.runAgent(history, openaiTools, async (_, json) => page(JSON.parse(json))),
  Anthropic: async (history, page) =>
    (await anthropicLoop.runAgent(history, anthropicTools, async (_, input) => page(input)))
      .content[0].text,
};

test.for(Object.entries(LOOPS))("the %s loop retries an overflow", async ([, loop]) => {
  const server = await serve({ reasoning: true });
  const history = [{ role: "user", content: task(60) }];
  expect(await loop(history, readPage)).toBe("Done.");
  expect(server.counts).toMatchObject({ overflows: 1, rejections: 0 });
  expect(server.requests.at(-1)!.text).toContain(RULE);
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
