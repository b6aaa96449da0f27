import { createHook } from "node:async_hooks";
import { getEventListeners } from "node:events";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { generate, ModelError, openaiChatModel } from "../index.js";
import {
  APIS,
  collect,
  connect,
  HELLO,
  replaying,
  serve,
  TOOLS,
  user,
} from "../test-support/setup.js";
import { MAX_EVENT_CHARS } from "./event-stream.js";
import { retryAdvice, retryDelay } from "./retry.js";

const LONG = { text: "word ".repeat(50) };

/** The live timers that this package's source has set. */
function watchTimers() {
  const live = new Set();
  const hook = createHook({
    init(id, type) {
      if (type !== "Timeout") return;
      const frames = new Error().stack.split("\n").slice(2);
      const setter = frames.find(
        (frame) =>
          !frame.includes("node:internal/async_hooks") && !/node:(internal.)?timers/.test(frame),
      );
      if (/transport.(watchdog|retry)\.ts/.test(setter)) live.add(id);
    },
    destroy: (id) => live.delete(id),
  }).enable();
  onTestFinished(() => void hook.disable());
  return live;
}

async function expectNothingLeft(server, timers, signal) {
  expect(getEventListeners(signal, "abort")).toEqual([]);
  await vi.waitFor(() => expect([timers.size, server.openResponses()]).toEqual([0, 0]), {
    interval: 5,
    timeout: 3000,
  });
}

describe.each(APIS)("%s", (api) => {
  test.each([
    [
      { fault: "rate-limit", retryAfterMs: 7000 },
      { kind: "rate_limit", status: 429, retryAfterMs: 7000, retryable: true },
    ],
    [{ fault: "server-error" }, { kind: "server", status: 500, retryable: true }],
    [{ fault: "overloaded" }, { kind: "overloaded", retryable: true }],
    [
      { fault: "html", status: 502 },
      { kind: "server", message: expect.stringMatching(/502: an HTML page[^<]*$/) },
    ],
    [
      { fault: "html", status: 200 },
      { kind: "invalid_response", message: expect.stringContaining("Check the base URL") },
    ],
    [
      { fault: "reset", reply: LONG },
      { kind: "network", retryable: true },
    ],
    [
      { fault: "early-end", reply: LONG },
      { kind: "network", retryable: true },
    ],
    [{ fault: "stream-error", reply: LONG }, { retryable: true }],
    [
      { fault: "stall", reply: LONG },
      { kind: "timeout", retryable: true },
    ],
    [
      { fault: "broken-tool-json" },
      { kind: "invalid_response", reply: { stopReason: "tool_calls" } },
    ],
    [
      { fault: "huge-event", bytes: MAX_EVENT_CHARS + 1 },
      { kind: "invalid_response", retryable: false },
    ],
    [{ fault: "raw", body: "data: {oops\n\n" }, { kind: "invalid_response" }],
    [
      { fault: "raw", body: '{"error":{"message":"prompt is too long"}}' },
      { kind: "context_overflow" },
    ],
    [
      { fault: "raw", body: "", status: 307, headers: { location: "/elsewhere" } },
      { kind: "invalid_request", message: expect.stringContaining("a redirect") },
    ],
  ])("%j is a typed error, and leaves nothing behind", async (fault, expected) => {
    const idleTimeoutMs = fault.fault === "stall" ? 150 : 60_000;
    const { model, server } = await connect(
      api,
      { reply: () => fault },
      { maxRetries: 0, idleTimeoutMs },
    );
    const [timers, { signal }] = [watchTimers(), new AbortController()];
    const error = await generate(model, { ...HELLO, tools: TOOLS, signal }).catch(
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(ModelError);
    expect(error).toMatchObject(expected);
    await expectNothingLeft(server, timers, signal);
  });

  test("faults before any output are retried", async () => {
    const faults = [
      { fault: "rate-limit", retryAfterMs: 1 },
      { fault: "overloaded" },
      { fault: "reset", afterEvents: 0 },
      { fault: "broken-tool-json" },
    ];
    const { model, server } = await connect(
      api,
      { reply: ({ index }) => faults[index] ?? "Fine" },
      { maxRetries: 4 },
    );
    // The largest jitter that there can be, times four, takes the back-off away.
    vi.spyOn(Math, "random").mockReturnValue(4);
    onTestFinished(() => void vi.restoreAllMocks());
    expect((await generate(model, { ...HELLO, tools: TOOLS })).text).toBe("Fine");
    expect(new Set(server.requests.map(({ rawBody }) => rawBody)).size).toBe(1);
  });

  test("nothing is retried after output", async () => {
    const { model, server } = await connect(api, {
      reply: () => ({ fault: "early-end", reply: LONG }),
    });
    const events = [];
    await expect(collect(model.stream(HELLO), events)).rejects.toMatchObject({ kind: "network" });
    expect([events[0].type, server.requests.length]).toEqual(["text", 1]);
  });

  test("a broken call can be answered with an error result", async () => {
    const { model } = await connect(api, {
      reply: ({ index }) => (index ? "Sorry" : { fault: "broken-tool-json" }),
    });
    const { reply } = await generate(model, { ...HELLO, tools: TOOLS, maxRetries: 0 }).catch(
      (error) => error,
    );
    const { id } = reply.message.parts.at(-1);
    const result = {
      role: "tool",
      parts: [{ type: "tool-result", id, output: "Not JSON", isError: true }],
    };
    expect(
      (await generate(model, { messages: [user("Hello"), reply.message, result], tools: TOOLS }))
        .text,
    ).toBe("Sorry");
  });
});

describe("an abort rejects with its reason", () => {
  test.each([
    ["before the headers", () => new Promise(() => {})],
    ["in a silent stream", () => ({ fault: "stall", reply: LONG })],
    ["while waiting to retry", () => ({ fault: "rate-limit", retryAfterMs: 50_000 })],
  ])("%s", async (_, reply) => {
    const { model, server } = await connect("chat", { reply });
    const [timers, controller, reason] = [watchTimers(), new AbortController(), new Error("Stop")];
    const outcome = generate(model, { ...HELLO, signal: controller.signal }).catch(
      (error) => error,
    );
    await vi.waitFor(() => expect([server.requests.length, timers.size]).toEqual([1, 1]));
    controller.abort(reason);
    expect(await outcome).toBe(reason);
    await expectNothingLeft(server, timers, controller.signal);
  });

  test("before anything is sent", async () => {
    const { model, server } = await connect("chat");
    await expect(generate(model, { ...HELLO, signal: AbortSignal.abort() })).rejects.toMatchObject({
      name: "AbortError",
    });
    expect(server.requests).toEqual([]);
  });

  test("though fetch ignores its signal", async () => {
    const model = replaying("chat", [], { fetch: () => new Promise(() => {}) });
    await expect(
      generate(model, { ...HELLO, signal: AbortSignal.timeout(5) }),
    ).rejects.toMatchObject({ name: "TimeoutError" });
  });
});

test("leaving the loop cancels the request", async () => {
  const { model, server } = await connect("chat", {
    reply: () => ({ fault: "stall", reply: LONG }),
  });
  const [timers, { signal }] = [watchTimers(), new AbortController()];
  for await (const event of model.stream({ ...HELLO, signal })) if (event.type === "text") break;
  await expectNothingLeft(server, timers, signal);
});

test("a slow reader is not a silent server", async () => {
  const chunks = [
    'data: {"choices":[{"delta":{"content":"a"},"finish_reason":"stop"}]}\n\n',
    "data: [DONE]",
  ];
  const types = [];
  for await (const { type } of replaying("chat", chunks, { idleTimeoutMs: 10 }).stream(HELLO)) {
    types.push(type);
    await new Promise((resolve) => setTimeout(resolve, 30));
  }
  expect(types).toEqual(["text", "finish"]);
});

test("a reply is whole at its last event, though the body stays open", async () => {
  const cancel = vi.fn();
  const start = (body) =>
    body.enqueue(Buffer.from('data: {"choices":[{"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n'));
  const model = replaying("chat", [], {
    fetch: async () => new Response(new ReadableStream({ start, cancel })),
  });
  expect((await generate(model, HELLO)).stopReason).toBe("stop");
  expect(cancel).toHaveBeenCalled();
});

test.each([
  [{ fault: "rate-limit", retryAfterMs: 1 }, 3],
  [{ fault: "rate-limit", retryAfterMs: 61_000 }, 1],
  [{ fault: "raw", status: 429, body: '{"error":{"code":"insufficient_quota"}}' }, 1],
  [{ fault: "raw", status: 500, body: "", headers: { "x-should-retry": "false" } }, 1],
  [
    {
      fault: "raw",
      status: 400,
      body: "",
      headers: { "x-should-retry": "true", "retry-after": "0" },
    },
    3,
  ],
])("%j is sent %i times", async (fault, tries) => {
  const { model, server } = await connect("chat", { reply: () => fault });
  await expect(generate(model, HELLO)).rejects.toBeInstanceOf(ModelError);
  expect(server.requests).toHaveLength(tries);
});

test("the wait is the server's, or else doubles up to 8 s", () => {
  const advised = (headers) => retryAdvice(new Headers(headers)).retryAfterMs;
  expect(advised({ "retry-after-ms": "20", "retry-after": "1" })).toBe(20);
  expect(advised({ "retry-after": "1.5" })).toBe(1500);
  expect(advised({ "retry-after": new Date(Date.now() + 90_000).toUTCString() })).toBeGreaterThan(
    60_000,
  );
  expect(advised({ "retry-after": "soon" })).toBeUndefined();
  expect(retryDelay(new ModelError("", { kind: "rate_limit", retryAfterMs: 20 }), 3)).toBe(20);
  [500, 1000, 2000, 4000, 8000, 8000].forEach((full, retries) => {
    const share = retryDelay(new ModelError("", { kind: "server" }), retries) / full;
    expect(share >= 0.75 && share <= 1).toBe(true);
  });
});

test("a server that is not running is a network error that names it", async () => {
  const server = await serve();
  await server.close();
  const failed = generate(openaiChatModel("gpt-5", { baseUrl: server.url, maxRetries: 0 }), HELLO);
  await expect(failed).rejects.toMatchObject({
    kind: "network",
    message: expect.stringMatching(/127\.0\.0\.1.*ECONNREFUSED/),
  });
});

test.each([401, 200])(
  "credentials and terminal codes that a server quotes with a %i stay out of the error",
  async (status) => {
    const error = { message: "Bad \u001b[31m first-secret second-secret third-secret" };
    const server = await serve({
      reply: () => ({ fault: "raw", status, body: `data: ${JSON.stringify({ error })}\n\n` }),
    });
    const options = {
      baseUrl: `${server.url}?key=third-secret`,
      apiKey: "first-secret\r\n",
      headers: { "api-key": "second-secret" },
    };
    const model = openaiChatModel("gpt-5", options);
    const thrown = await generate(model, HELLO).catch((failure) => failure);
    expect(thrown.message).toMatch(/Bad \[31m( \[redacted\]){3}$/);
    expect(JSON.stringify([thrown, thrown.stack, thrown.cause, model])).not.toContain("-secret");
  },
);

test("a delay that only the message states is the server's too", async () => {
  const model = replaying("chat", [
    'data: {"error":{"code":429,"message":"Please retry in 37.25s."}}\n\n',
  ]);
  await expect(generate(model, HELLO)).rejects.toMatchObject({
    kind: "rate_limit",
    retryAfterMs: 37_250,
  });
});
