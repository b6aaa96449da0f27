import type { Message } from "@windrow/messages";
import { startStrictServer, type StrictServerOptions } from "@windrow/strict-server";
import { onTestFinished } from "vitest";
import {
  anthropicModel,
  generate,
  openaiChatModel,
  openaiResponsesModel,
  type ModelEvent,
} from "../index.js";

export const ADAPTERS = {
  chat: openaiChatModel,
  responses: openaiResponsesModel,
  anthropic: anthropicModel,
};
export const APIS = Object.keys(ADAPTERS) as (keyof typeof ADAPTERS)[];

export const user = (text: string): Message => ({ role: "user", parts: [{ type: "text", text }] });
export const HELLO = { messages: [user("Hello")] };
export const TOOLS = [
  {
    name: "read",
    description: "Reads a file",
    inputSchema: { type: "object", properties: { path: { type: "string" } } },
  },
];

/** The turn that answers every call in `message`. */
export function resultsFor(message: Message, output = "done"): Message {
  const calls = message.parts.filter((part) => part.type === "tool-call");
  return {
    role: "tool",
    parts: calls.map(({ id, name }) => ({ type: "tool-result", id, name, output })),
  };
}

export async function serve(options: StrictServerOptions = {}) {
  const server = await startStrictServer(options);
  onTestFinished(() => server.close());
  return server;
}

export async function connect(
  api: keyof typeof ADAPTERS,
  serverOptions: StrictServerOptions = {},
  options = {},
) {
  const server = await serve(serverOptions);
  const id = api === "anthropic" ? "claude-opus-5-5" : "gpt-5";
  return {
    server,
    model: ADAPTERS[api](id, { baseUrl: `${server.url}/v1`, apiKey: "test-key-123", ...options }),
  };
}

/** A model whose every request is answered with these chunks of body, with no socket. */
export function replaying(
  api: keyof typeof ADAPTERS,
  chunks: (string | Uint8Array)[],
  options = {},
) {
  const bytes = chunks.map((chunk) => (typeof chunk === "string" ? Buffer.from(chunk) : chunk));
  const fetch = async () => new Response(ReadableStream.from(bytes));
  return ADAPTERS[api]("m", {
    baseUrl: "http://127.0.0.1:1",
    contextWindow: 100_000,
    maxRetries: 0,
    fetch,
    ...options,
  });
}

export const sse = (...events: unknown[]) =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);

export async function collect(stream: AsyncIterable<ModelEvent>, events: ModelEvent[] = []) {
  for await (const event of stream) events.push(event);
  return events;
}

export const streamed = (events: ModelEvent[], type: "text" | "reasoning") =>
  events.map((event) => (event.type === type ? event.text : "")).join("");

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==";
export const IMAGE = { type: "media", mediaType: "image/png", data: PIXEL } as const;
export const WORKING = {
  reasoning: "Two files to read.",
  redactedReasoning: true,
  text: "Reading 日本語 🙂 now.",
  calls: [
    { name: "read", input: { path: "a" } },
    { name: "read", input: { path: "b" } },
  ],
};

/** Runs tool steps, storing each reply as JSON as a real application would. */
export async function work(model, messages: Message[], steps: number, extra = {}) {
  const replies = [];
  for (let step = 0; step < steps; step++) {
    const reply = await generate(model, { system: "Be brief.", messages, tools: TOOLS, ...extra });
    messages.push(JSON.parse(JSON.stringify(reply.message)), resultsFor(reply.message));
    replies.push(reply);
  }
  return replies;
}
