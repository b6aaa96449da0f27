// The tests of the AI SDK's integration. `ai` is whichever version the test file stands in its place.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import type { LanguageModelMiddleware, ModelMessage } from "ai";
import { describe, expect, test } from "vitest";
import { compactionMiddleware, compactionStep, recallTool } from "../ai-sdk.js";
import { testPromises } from "./promises.js";
import { jsonStore, LIMIT, OPENING, READ, readPage, settingsFor } from "./scenario.js";
import { startModel, SYSTEM, task, type Server } from "./scenario.js";

export const tools = {
  read: tool({ description: READ.description, inputSchema: READ.schema, execute: readPage }),
  recall: recallTool(),
};

export const MODELS = {
  chat: (server: Server) => createOpenAI(settingsFor(server)).chat("gpt-4o"),
  responses: (server: Server) => createOpenAI(settingsFor(server)).responses("gpt-6.2-sol"),
  anthropic: (server: Server) => createAnthropic(settingsFor(server))("claude-sonnet-5-5"),
};

interface Setup {
  middleware?: LanguageModelMiddleware;
  prepareStep?: ReturnType<typeof compactionStep>;
  api?: keyof typeof MODELS;
  stream?: boolean;
  book?: string;
}

async function run(server: Server, steps: number, setup: Setup) {
  const { middleware = [], prepareStep, api = "chat", stream, book } = setup;
  const model = wrapLanguageModel({ model: MODELS[api](server), middleware });
  const messages: ModelMessage[] = [];
  let text = "";
  for (const content of [OPENING, task(steps, book)]) {
    messages.push({ role: "user", content });
    const call = {
      ...{
        model,
        tools,
        prepareStep,
        system: SYSTEM,
        messages: [...messages],
        maxOutputTokens: 900,
      },
      providerOptions: { openai: { store: false }, anthropic: { thinking: { type: "adaptive" } } },
      stopWhen: stepCountIs(steps + 5),
    };
    text = await (stream ? streamText(call).text : (await generateText(call)).text);
    messages.push({ role: "assistant", content: text });
  }
  return text;
}

async function say(
  server: Server,
  { middleware = [], prepareStep }: Setup,
  { api, history, text },
) {
  const messages = [...history, { role: "user", content: text }];
  const model = wrapLanguageModel({ model: MODELS[api](server), middleware });
  const result = await generateText({
    model,
    tools,
    prepareStep,
    messages,
    stopWhen: stepCountIs(50),
  });
  const added = result.responseMessages ?? result.response.messages;
  return { history: [...messages, ...added], reply: result.text };
}

const shared = { apis: Object.keys(MODELS), stores: true, say };
export const CHATS = {
  middleware: {
    ...shared,
    retries: true,
    create: (options) => ({ middleware: compactionMiddleware(options) }),
  },
  prepareStep: {
    ...shared,
    retries: false,
    create: (options) => ({ prepareStep: compactionStep({ ...options, tools }) }),
  },
};

export function testAiSdk(steps: { middleware: number; prepareStep: number }) {
  const cold = () => ({ ...LIMIT, summarize: true, key: "chat-1", ...jsonStore() });
  const stepOptions = { tools, system: SYSTEM };

  describe("compactionMiddleware", () => {
    testPromises(
      {
        create: compactionMiddleware,
        run: (server, middleware, steps, book) => run(server, steps, { middleware, book }),
        runCold(server, steps) {
          const options = cold();
          const wrapGenerate = (call) => compactionMiddleware(options).wrapGenerate!(call);
          return run(server, steps, { middleware: { specificationVersion: "v3", wrapGenerate } });
        },
      },
      steps.middleware,
    );

    test.for([
      { api: "chat", stream: false, overflow: "error" },
      { api: "chat", stream: true, overflow: "error" },
      { api: "responses", stream: true, overflow: "stream-error" },
      { api: "anthropic", stream: true, overflow: "stream-error" },
      { api: "anthropic", stream: false, overflow: "stop-reason" },
      { api: "anthropic", stream: true, overflow: "stop-reason" },
    ] as const)("retries an overflow once and remembers it: %o", async ({ overflow, ...setup }) => {
      const server = await startModel({ overflow, contextWindow: 4000 });
      const middleware = compactionMiddleware({ maxTokens: 100_000 });
      expect(await run(server, 20, { middleware, ...setup })).toBe("Done.");
      expect(server.counts).toMatchObject({ overflows: 1, rejections: 0 });
      expect(server.openResponses()).toBe(0);
    });
  });

  describe("compactionStep", () => {
    testPromises(
      {
        create: (options) => compactionStep({ ...options, ...stepOptions }),
        run: (server, prepareStep, steps, book) => run(server, steps, { prepareStep, book }),
        runCold(server, steps) {
          const options = { ...cold(), ...stepOptions };
          return run(server, steps, { prepareStep: (step) => compactionStep(options)(step) });
        },
      },
      steps.prepareStep,
    );
  });

  describe.for([
    ["middleware", () => ({ middleware: compactionMiddleware({ maxTokens: 3000 }) })],
    ["prepareStep", () => ({ prepareStep: compactionStep({ maxTokens: 3000, ...stepOptions }) })],
  ] as const)("streamed with %s", ([, setup]) => {
    test.for(["anthropic", "responses"] as const)("keeps %s reasoning valid", async (api) => {
      const server = await startModel({ reasoning: true, contextWindow: 4000 });
      expect(await run(server, 22, { ...setup(), api, stream: true })).toBe("Done.");
      expect(server.counts).toMatchObject({ overflows: 0, rejections: 0 });
      expect(server.requests.at(-1)!.text).toContain("windrow");
      // Reasoning that was made after a compaction goes back to the model.
      const compacted = server.requests.filter(({ text }) => text.includes("windrow"));
      expect(compacted.map(({ rawBody }) => rawBody).join()).toMatch(
        /"signature":"|encrypted_content":"/,
      );
    });

    test("learns from usage that the model counts twice as much", async () => {
      const server = await startModel({ tokenMultiplier: 2, contextWindow: 4000 });
      expect(await run(server, 15, { ...setup(), stream: true })).toBe("Done.");
      expect(server.counts.overflows).toBe(0);
    });
  });
}
