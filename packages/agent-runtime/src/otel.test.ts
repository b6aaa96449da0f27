import { SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-node";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { createAgent, ModelError, PENDING } from "./index.js";
import { openTelemetry } from "./otel.js";
import { anyInput, call, define } from "./test-support/helpers.js";

const exporter = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
beforeAll(() => provider.register());
afterAll(() => trace.disable());
beforeEach(() => exporter.reset());

/** Each span's name after those of its ancestors, in the order in which they ended. */
function paths() {
  const spans = exporter.getFinishedSpans();
  const path = (span) => {
    const parent = spans.find(
      (each) => each.spanContext().spanId === span.parentSpanContext?.spanId,
    );
    return parent ? `${path(parent)} > ${span.name}` : span.name;
  };
  return spans.map(path);
}
const named = (name) => exporter.getFinishedSpans().find((span) => span.name === name);
const recorded = () =>
  JSON.stringify(
    exporter
      .getFinishedSpans()
      .map(({ attributes, status, events }) => [attributes, status, events]),
  );

test("spans nest as the work does, under the caller's and over a tool's own", async () => {
  const tracer = trace.getTracer("app");
  const agent = createAgent({
    model: scriptedModel([call("skill", { name: "scout" }), call("look"), "Clear.", "Done."]),
    tools: { look: { input: anyInput, run: () => tracer.startSpan("query").end() } },
    definitions: {
      definitions: [define("scout", "context: fork", "Scout.")],
      loadBody: (body) => body,
    },
    trace: openTelemetry({ name: "support" }),
  });
  const { usage } = await tracer.startActiveSpan("request", (span) =>
    agent.run("c", "Go").finally(() => span.end()),
  );
  const run = "request > invoke_agent support";
  const fork = `${run} > execute_tool skill > invoke_agent scout`;
  expect(paths()).toEqual([
    `${run} > chat scripted`,
    `${fork} > chat scripted`,
    `${fork} > execute_tool look > query`,
    `${fork} > execute_tool look`,
    `${fork} > chat scripted`,
    fork,
    `${run} > execute_tool skill`,
    `${run} > chat scripted`,
    run,
    "request",
  ]);
  expect(named("chat scripted")).toMatchObject({
    kind: SpanKind.CLIENT,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.request.model": "scripted",
      "gen_ai.conversation.id": "c",
    },
  });
  const tokens = exporter
    .getFinishedSpans()
    .map(({ attributes }) => attributes["gen_ai.usage.input_tokens"] ?? 0);
  expect(tokens.reduce((sum, each) => sum + each)).toBe(usage.inputTokens);
});

test.each([false, true])("text is recorded only if asked for: %s", async (captureContent) => {
  const error = new ModelError("SECRET_error", { kind: "auth" });
  const agent = createAgent({
    model: scriptedModel([
      { text: "SECRET_reply", ...call("look", { key: "SECRET_input" }) },
      error,
    ]),
    system: "SECRET_system",
    tools: { look: { input: anyInput, run: () => Promise.reject(new Error("SECRET_result")) } },
    trace: openTelemetry({ captureContent }),
  });
  await expect(agent.run("c", "SECRET_user")).rejects.toBe(error);
  expect(new Set(recorded().match(/SECRET_[a-z]+/g)).size).toBe(captureContent ? 6 : 0);
  for (const [name, type] of [
    ["execute_tool look", "tool_error"],
    ["invoke_agent", "auth"],
  ]) {
    expect(named(name)).toMatchObject({
      status: { code: SpanStatusCode.ERROR },
      attributes: { "error.type": type },
    });
  }
});

test("a wait for approval leaves no span open, and is no error", async () => {
  const tools = { pay: { input: anyInput, run: () => "Paid" } };
  await createAgent({
    model: scriptedModel([call("pay")]),
    tools,
    approve: () => PENDING,
    trace: openTelemetry(),
  }).run("c", "Go");
  expect(named("invoke_agent").attributes["windrow.run.reason"]).toBe("awaiting_approval");
  expect(exporter.getFinishedSpans().map(({ status }) => status.code)).toEqual(
    Array(3).fill(SpanStatusCode.UNSET),
  );
});
