import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createProxy } from "./index.js";
import { chat, CHAT, startProxy, startRaw, toolLoop } from "./test-support/setup.js";

const EVENTS = { "content-type": "text/event-stream" };

/** A request with a path or headers that `fetch` would not send. */
async function send(url, options, body) {
  const [response] = await once(request(url, options).end(body), "response");
  return { status: response.statusCode, text: await text(response) };
}

function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

test("a request that fits goes on byte for byte, even with a fault, and so does its reply", async () => {
  const upstream = await startRaw((response) => {
    const headers = { "retry-after": "7", "set-cookie": ["a=1", "b=2"] };
    response.writeHead(429, headers).end('{ "error" : "slow down" }');
  });
  const proxy = await startProxy(upstream, { maxTokens: 1000 });
  const body =
    '{ "model":"m", "seed": 1.0,\r\n"messages":[{"role":"tool","tool_call_id":"x","content":"\\u00e9"}] }';

  const response = await proxy.post(`${CHAT}?a=b%20c`, body, {
    authorization: "Bearer k",
    "x-own": "1",
  });
  expect(upstream.requests).toMatchObject([
    { url: `${CHAT}?a=b%20c`, text: body, headers: { authorization: "Bearer k", "x-own": "1" } },
  ]);
  expect(upstream.requests[0].headers.host).toBe(new URL(upstream.url).host);
  expect([response.status, response.headers.get("retry-after")]).toEqual([429, "7"]);
  expect(response.headers.getSetCookie()).toEqual(["a=1", "b=2"]);
  expect(await response.text()).toBe('{ "error" : "slow down" }');
});

test("any other request passes through, and a redirect is not followed", async () => {
  const upstream = await startRaw((response, { method, bytes }) => {
    if (method === "GET") response.writeHead(307, { location: "/elsewhere" }).end();
    else if (method === "DELETE") response.writeHead(204).end();
    else response.end(bytes);
  });
  const proxy = await startProxy(upstream, { maxBodyBytes: 10 });
  const bytes = Uint8Array.from({ length: 300_000 }, (_, index) => index);

  expect(
    Buffer.from(await (await proxy.post("/v1/files", bytes)).arrayBuffer()).equals(bytes),
  ).toBe(true);
  expect((await fetch(`${proxy.url}/v1/models`, { redirect: "manual" })).status).toBe(307);
  expect((await fetch(`${proxy.url}/v1/files/1`, { method: "DELETE" })).status).toBe(204);
  expect((await fetch(`${proxy.url}/api/hello`, { method: "HEAD" })).status).toBe(200);
  expect(upstream.requests).toHaveLength(4);
});

test("a request cannot choose another upstream, or leave the upstream's path", async () => {
  const [upstream, other] = [await startRaw(), await startRaw()];
  const proxy = await startProxy({ url: `${upstream.url}/team/v1/?tenant=a` });
  const otherHost = new URL(other.url).host;

  for (const path of ["/v1/models?x=1", "/models", "/../%2e%2e/admin", `//${otherHost}/x`]) {
    await send(proxy.url, { path, headers: { "x-forwarded-host": otherHost } });
  }
  expect((await send(proxy.url, { path: `${other.url}/x` })).status).toBe(400);
  expect(other.requests).toEqual([]);
  expect(upstream.requests.map(({ url }) => url)).toEqual([
    "/team/v1/models?tenant=a&x=1",
    "/team/v1/models?tenant=a",
    "/team/v1/admin?tenant=a",
    `/team/v1//${otherHost}/x?tenant=a`,
  ]);
});

test("on loopback a foreign Host is refused, unless it is allowed", async () => {
  const upstream = await startRaw();
  const proxy = await startProxy(upstream, {}, { allowedHosts: ["llm.test"] });
  const statusFor = async (host) => (await send(proxy.url, { headers: { host } })).status;

  for (const host of ["other.test", "127.0.0.1.other.test", "localhost.other.test:80"]) {
    expect(await statusFor(host)).toBe(403);
  }
  expect(upstream.requests).toEqual([]);
  for (const host of ["localhost:1", "[::1]:80", "LLM.test:8080"])
    expect(await statusFor(host)).toBe(200);
});

test("a WebSocket gets 426, so that its client falls back to HTTP", async () => {
  const proxy = await startProxy(await startRaw());
  const headers = { connection: "upgrade", upgrade: "websocket" };
  expect((await send(`${proxy.url}/v1/responses`, { headers })).status).toBe(426);
});

test.each([
  [
    "text/event-stream",
    [
      'data: {"type":"message_start"}\n\n',
      ": ping\n\n",
      'data: {"cho',
      'ices":[{"delta":{"content":"é"}}]}\r\n\r\n',
      "data: [DONE]\n\n",
    ],
  ],
  ["application/x-ndjson", ['{"done":false}\n', '{"done":', "true}\n"]],
])("each chunk of %s reaches the client before the next is sent", async (type, chunks) => {
  let upstreamResponse;
  const upstream = await startRaw((response) => {
    upstreamResponse = response.writeHead(200, { "content-type": type });
    response.flushHeaders();
  });
  const proxy = await startProxy(upstream, { maxTokens: 1000 });
  const reader = (await proxy.post(CHAT, chat(toolLoop(30), { stream: true }))).body.getReader();

  for (const chunk of chunks) {
    upstreamResponse.write(chunk);
    expect(Buffer.from((await reader.read()).value).toString()).toBe(chunk);
  }
  upstreamResponse.end();
  expect((await reader.read()).done).toBe(true);
});

test.each(["before the reply", "in the stream"])(
  "a client that hangs up %s cancels the call",
  async (when) => {
    const [arrived, closed] = [gate(), gate()];
    const upstream = await startRaw((response) => {
      response.on("close", closed.open);
      if (when === "in the stream") response.writeHead(200, EVENTS).write("data: {}\n\n");
      arrived.open();
    });
    const proxy = await startProxy(upstream);
    const client = new AbortController();
    const sending = proxy.post(
      CHAT,
      chat(toolLoop(1), { stream: true }),
      {},
      { signal: client.signal },
    );
    await (when === "in the stream" ? sending : arrived.opened);
    client.abort();
    await Promise.all([closed.opened, sending.catch(() => {})]);
    expect(proxy.events).toEqual([]);
  },
);

test("a stream that breaks off does not look whole", async () => {
  let upstreamResponse;
  const upstream = await startRaw((response) =>
    (upstreamResponse = response).writeHead(200, EVENTS).write("data: {}\n\n"),
  );
  const response = await (
    await startProxy(upstream)
  ).post(CHAT, chat(toolLoop(1), { stream: true }));
  upstreamResponse.destroy();
  await expect(response.text()).rejects.toThrow();
});

test("closing lets a stream finish, and takes nothing new", async () => {
  let upstreamResponse;
  const upstream = await startRaw((response) =>
    (upstreamResponse = response).writeHead(200, EVENTS).write("data: 1\n\n"),
  );
  const proxy = await startProxy(upstream);
  const response = await proxy.post(CHAT, chat(toolLoop(1), { stream: true }));
  const closing = proxy.close(100_000);
  await expect(fetch(`${proxy.url}/windrow/health`)).rejects.toThrow();
  upstreamResponse.end("data: 2\n\n");
  expect(await response.text()).toBe("data: 1\n\ndata: 2\n\n");
  await closing;
});

test.each([
  ["Node's own", { fetch: undefined }],
  ["our", {}],
])("a compressed reply arrives readable with %s fetch", async (_, options) => {
  const upstream = await startRaw((response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("hello")),
  );
  const proxy = await startProxy(upstream, options);
  expect(await (await proxy.post(CHAT, chat(toolLoop(1)))).text()).toBe("hello");
  expect(await (await proxy.post("/v1/files", "x")).text()).toBe("hello");
});

test("a gzip body is passed on as it is if it fits, and compacted if not", async () => {
  const upstream = await startRaw();
  const proxy = await startProxy(upstream, { maxTokens: 1000 });
  const [short, long] = [1, 30].map((steps) => gzipSync(JSON.stringify(chat(toolLoop(steps)))));
  for (const body of [short, long]) await proxy.post(CHAT, body, { "content-encoding": "gzip" });

  expect(upstream.requests[0].bytes).toEqual(short);
  expect(upstream.requests[1].headers["content-encoding"]).toBeUndefined();
  expect(JSON.parse(upstream.requests[1].text).messages.length).toBeLessThan(61);
});

test("a body past the limit is refused, whether declared, streamed or packed", async () => {
  const upstream = await startRaw();
  const proxy = await startProxy(upstream, { maxBodyBytes: 100_000 });
  const large = " ".repeat(5_000_000);
  const responses = [
    await proxy.post(CHAT, large),
    await proxy.post(CHAT, "", {}, { body: new Blob([large]).stream(), duplex: "half" }),
    await proxy.post(CHAT, gzipSync(large), { "content-encoding": "gzip" }),
  ];
  for (const response of responses) {
    expect(response.status).toBe(413);
    expect((await response.json()).error.message).toContain("at most 100,000 bytes");
  }
  expect(upstream.requests).toEqual([]);
});

test.each([
  ["not a JSON object", CHAT, '{"messages": [SECRET'],
  ["could not be unpacked", CHAT, brotliCompressSync("{}"), { "content-encoding": "br" }],
  ['no list named "messages"', CHAT, '{"messages": "SECRET"}'],
  ['"role" must be', CHAT, '{"messages": [{"role": "SECRET"}]}'],
  [
    "cannot fit",
    CHAT,
    JSON.stringify(chat([{ role: "system", content: "SECRET ".repeat(3000) }, ...toolLoop(1)])),
  ],
  [
    "previous_response_id",
    "/v1/responses",
    JSON.stringify({ previous_response_id: "r", input: "SECRET ".repeat(3000) }),
  ],
  [
    "too deep",
    "/v1/messages",
    `{"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"b","input":${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}}]}]}`,
  ],
])("it forwards unchanged, and says: %s", async (reason, path, body, headers = {}) => {
  const upstream = await startRaw();
  const proxy = await startProxy(upstream, { maxTokens: 1000 });
  const response = await proxy.post(path, body, { authorization: "Bearer SECRET", ...headers });

  expect(upstream.requests.map(({ bytes }) => bytes.equals(Buffer.from(body)))).toEqual([true]);
  expect(response.headers.get("x-windrow-skipped")).toContain(reason);
  expect(proxy.events).toEqual([{ type: "skipped", reason: expect.stringContaining(reason) }]);
  expect(JSON.stringify(proxy.events)).not.toContain("SECRET");
});

test("an upstream that does not answer gives 502, and its query stays out of the message", async () => {
  const upstream = await startRaw((response) => response.destroy());
  const proxy = await startProxy({ url: `${upstream.url}?key=SECRET` });
  const response = await proxy.post(CHAT, chat(toolLoop(1)));
  expect(response.status).toBe(502);
  expect((await response.json()).error.message).toBe(
    `Windrow: no answer came from ${upstream.url} (UND_ERR_SOCKET).`,
  );
  expect(await (await fetch(`${proxy.url}/windrow/metrics`)).text()).toContain(
    "windrow_upstream_errors_total 1\n",
  );
});

test.each([
  {},
  { upstream: "localhost:8080" },
  { upstream: "http://a:b@localhost" },
  { upstream: "http://localhost", maxTokens: 0 },
])("it refuses the options %j", (options) => {
  expect(() => createProxy(options)).toThrow(/^(upstream|maxTokens) must/);
});
