import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderStore } from "./node.js";
import {
  chat,
  CHAT,
  fileText,
  shareExtending,
  startProxy,
  startRaw,
  startStrict,
  toolLoop,
} from "./test-support/setup.js";

const KEY = { authorization: "Bearer first-key" };
const LIMIT = { maxTokens: 3000 };

async function say(proxy, messages, headers = KEY, fields = {}) {
  const response = await proxy.post(CHAT, chat(messages, fields), headers);
  expect(response.status, await response.text()).toBe(200);
  return response;
}

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "windrow-proxy-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

test("a repeated request, an edited last turn and a step back need no new compaction", async () => {
  const upstream = await startStrict();
  const proxy = await startProxy(upstream, LIMIT);
  const ask = (content) => [...toolLoop(41), { role: "user", content }];
  for (const messages of [
    toolLoop(40),
    toolLoop(40),
    ask("Stop."),
    ask("Go on."),
    toolLoop(42),
    toolLoop(41),
  ]) {
    await say(proxy, messages);
  }
  expect(proxy.ofType("compaction")).toHaveLength(1);
  expect(upstream.requests[1].rawBody).toBe(upstream.requests[0].rawBody);
});

test("conversations that open alike go on apart, in step with each other", async () => {
  const upstream = await startStrict();
  const proxy = await startProxy(upstream, LIMIT);
  const history = (name, steps) =>
    toolLoop(steps).toSpliced(3, 0, { role: "user", content: `I am ${name}.` });
  for (let steps = 1; steps <= 50; steps++) {
    await Promise.all(
      ["Alpha", "Omega"].map((name) => say(proxy, history(name, steps), { ...KEY, "x-who": name })),
    );
  }
  for (const [name, other] of [
    ["Alpha", "Omega"],
    ["Omega", "Alpha"],
  ]) {
    const own = upstream.requests.filter(({ headers }) => headers["x-who"] === name);
    expect(own.filter(({ text }) => !text.includes(name) || text.includes(other))).toEqual([]);
    expect(shareExtending(own)).toBeGreaterThan(0.88);
  }
  expect(proxy.conversations()).toHaveLength(2);
});

test.each([
  [{ authorization: "Bearer second-key" }],
  [{ ...KEY, "x-gateway-api-key": "second" }],
  [{ ...KEY, "x-claude-code-agent-id": "second" }],
  [{}],
])("the same history with the headers %j does not reach the state", async (headers) => {
  const proxy = await startProxy(await startStrict(), LIMIT);
  await say(proxy, toolLoop(40));
  await say(proxy, toolLoop(40), { ...KEY, "idempotency-key": "1", cookie: "a=1" });
  expect(proxy.ofType("compaction")).toHaveLength(1);
  await say(proxy, toolLoop(40), headers);
  expect(proxy.ofType("compaction")).toHaveLength(2);
});

test("it learns from usage, and its figures are the upstream's", async () => {
  const upstream = await startStrict({ tokenMultiplier: 1.6 });
  const proxy = await startProxy(upstream, LIMIT);
  const stream = { stream: true, stream_options: { include_usage: true } };
  for (let steps = 1; steps <= 40; steps++)
    await say(proxy, toolLoop(steps), KEY, steps % 2 ? stream : {});
  const sizes = upstream.requests.map(({ tokens }) => tokens);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(3000);

  const direct = await startStrict({ tokenMultiplier: 1.6 });
  for (let steps = 1; steps <= 40; steps++) {
    await fetch(direct.url + CHAT, { method: "POST", body: JSON.stringify(chat(toolLoop(steps))) });
  }
  const sum = (requests) => requests.reduce((total, { tokens }) => total + tokens, 0);
  const [{ tokensSent, tokensSaved }] = proxy.conversations();
  expect(tokensSent).toBe(sum(upstream.requests));
  expect(tokensSaved / (sum(direct.requests) - tokensSent)).toBeCloseTo(1, 0.6);
  const metrics = await (await fetch(`${proxy.url}/windrow/metrics`)).text();
  expect(metrics).toContain(`windrow_tokens_sent_total ${tokensSent}\n`);
});

test("with no limit given it takes the model's window, and leaves an unknown model alone", async () => {
  const upstream = await startRaw();
  const proxy = await startProxy(upstream);
  await say(proxy, toolLoop(120), KEY, { model: "gpt-4", max_tokens: 2000 });
  await say(proxy, toolLoop(120));
  expect(
    proxy.ofType("compaction").map(({ model, receipt }) => [model, receipt.maxTokens <= 6192]),
  ).toEqual([["gpt-4", true]]);
});

test("a window learned in one conversation serves the next", async () => {
  const upstream = await startStrict({ contextWindow: 3000 });
  const proxy = await startProxy(upstream);
  await say(proxy, toolLoop(60));
  const hopeless = [{ role: "system", content: "word ".repeat(9000) }, ...toolLoop(1, "No room.")];
  expect((await proxy.post(CHAT, chat(hopeless), KEY)).status).toBe(400);
  const { overflows } = upstream.counts;
  await say(proxy, toolLoop(60, "Another task."));
  expect(upstream.counts.overflows).toBe(overflows);
});

test("an overflow that no retry cures reaches the client as the upstream worded it", async () => {
  const error =
    '{"error":{"code":"context_length_exceeded","message":"Your input exceeds the context window."}}';
  for (const [status, type, body] of [
    [400, "application/json", error],
    [200, "text/event-stream", `data: ${error}\n\n`],
  ]) {
    const upstream = await startRaw((response) =>
      response.writeHead(status, { "content-type": type }).end(body),
    );
    const response = await (
      await startProxy(upstream)
    ).post(CHAT, chat(toolLoop(40), { stream: true }));
    expect([response.status, await response.text()]).toEqual([status, body]);
    expect(upstream.requests.length).toBeGreaterThan(1);
    expect(upstream.requests.length).toBeLessThan(7);
  }
});

test("a removed passage comes back when the user asks about it", async () => {
  const notes = Array.from({ length: 60 }, (_, day) => [
    { role: "user", content: `Plan day ${day}.` },
    {
      role: "assistant",
      content: `${"We walk, rest and eat as usual. ".repeat(12)}${day === 7 ? "The ferry to Kerrera leaves from the slipway." : ""}`,
    },
  ]).flat();
  for (const autoRecall of [undefined, false]) {
    const upstream = await startStrict();
    const proxy = await startProxy(upstream, { ...LIMIT, autoRecall });
    await say(proxy, [...notes, { role: "user", content: "Thanks." }]);
    const question = { role: "user", content: "Where does the Kerrera ferry leave from?" };
    await say(proxy, [
      ...notes,
      { role: "user", content: "Thanks." },
      { role: "assistant", content: "OK" },
      question,
    ]);
    const { text } = upstream.requests[1];
    expect(text.slice(text.indexOf(question.content)).includes("slipway")).toBe(
      autoRecall !== false,
    );
  }
});

test("it asks for a summary only when told to, and with the client's key", async () => {
  for (const summarize of [undefined, true]) {
    const upstream = await startStrict({
      reply: ({ stream }) => (stream ? "OK" : "The files export constants."),
    });
    const proxy = await startProxy(upstream, { ...LIMIT, summarize });
    for (let steps = 1; steps <= 45; steps++)
      await say(proxy, toolLoop(steps), KEY, { stream: true });
    const own = upstream.requests.filter(({ stream }) => !stream);
    expect(own.length > 0).toBe(!!summarize);
    expect(own.every(({ headers }) => headers.authorization === KEY.authorization)).toBe(true);
    expect(upstream.requests.some(({ text }) => text.includes("export constants"))).toBe(
      !!summarize,
    );
    expect(upstream.rejections).toEqual([]);
  }
});

test.each([{ response_format: { type: "json_object" } }, { max_tokens: 5 }])(
  "a summary is not asked for under the client's setting %j",
  async (fields) => {
    const upstream = await startStrict({ reply: () => "The files export constants." });
    const proxy = await startProxy(upstream, { ...LIMIT, summarize: true });
    for (let steps = 15; steps <= 40; steps++) await say(proxy, toolLoop(steps), KEY, fields);
    const own = upstream.requests.filter(({ steps }) => steps.at(-1).role === "user");
    expect(own.length).toBeGreaterThan(0);
    for (const { body } of own) expect(body).not.toMatchObject(fields);
  },
);

const words = (step) => ({ role: step % 2 ? "assistant" : "user", text: fileText(step) });
const talk = Array.from({ length: 61 }, (_, step) => words(step));

test("it compacts Gemini's requests, and reads the usage of its streamed list", async () => {
  const upstream = await startRaw((response) =>
    response.end('[{},\r\n{"usageMetadata": {"promptTokenCount": 1234}}\n]'),
  );
  const proxy = await startProxy(upstream, LIMIT);
  const contents = talk.map(({ role, text }) => ({
    role: role === "user" ? role : "model",
    parts: [{ text }],
  }));
  await (
    await proxy.post("/v1beta/models/gemini-3.8-flash:streamGenerateContent?key=k", { contents })
  ).text();
  expect(JSON.parse(upstream.requests[0].text).contents.length).toBeLessThan(40);
  expect(proxy.conversations()).toMatchObject([
    { model: "gemini-3.8-flash", api: "gemini", lastTokens: 1234 },
  ]);
});

test("it compacts Ollama's requests to their num_ctx, and reads the usage of their lines", async () => {
  const upstream = await startRaw((response) =>
    response.end('{"done":false}\n{"done":true,"prompt_eval_count":1234}\n'),
  );
  const proxy = await startProxy(upstream);
  const messages = talk.map(({ role, text }) => ({ role, content: text }));
  await (
    await proxy.post("/api/chat", { model: "qwen3:8b", messages, options: { num_ctx: 4096 } })
  ).text();
  expect(proxy.ofType("compaction")[0].receipt.tokensAfter).toBeLessThan(4096);
  expect(JSON.parse(upstream.requests[0].text).messages.length).toBeLessThan(40);
  expect(proxy.conversations()).toMatchObject([{ api: "ollama", lastTokens: 1234 }]);
});

test("memory holds only the newest conversations", async () => {
  const proxy = await startProxy(await startRaw(), { memoryBytes: 100_000 });
  for (let index = 0; index < 30; index++) await say(proxy, toolLoop(5, `Task ${index}`));
  const held = proxy.conversations();
  expect(held.length).toBeLessThan(10);
  expect(proxy.lastRequest(held[0].id).messages[0].content).toBe("Task 29");
});

test("replicas on one folder send what one proxy would, and store no key or text", async () => {
  const folder = scratchFolder();
  const [shared, alone] = [await startStrict(), await startStrict()];
  const single = await startProxy(alone, LIMIT);
  const replicas = await Promise.all(
    [1, 2].map(async () => startProxy(shared, { ...LIMIT, store: await folderStore(folder) })),
  );
  for (let steps = 1; steps <= 50; steps++) {
    await say(replicas[steps % 2], toolLoop(steps));
    await say(single, toolLoop(steps));
  }
  expect(shareExtending(shared.requests)).toBeCloseTo(shareExtending(alone.requests), 1);
  expect(new Set(replicas.flatMap((each) => each.conversations()).map(({ id }) => id)).size).toBe(
    1,
  );

  await vi.waitFor(() => expect(readdirSync(folder).length).toBeLessThan(10), 60_000);
  for (const name of readdirSync(folder).filter((each) => each.endsWith("state"))) {
    expect(name + readFileSync(join(folder, name), "latin1")).not.toMatch(
      /first-key|Read every|src\/file/,
    );
    expect(statSync(join(folder, name)).mode & 0o077).toBe(0);
  }
});

test("a folder gives no state that has expired, even before it is swept", async () => {
  const folder = scratchFolder();
  for (const [key, days] of Object.entries({ fresh: 6.9, expired: 7.1 })) {
    const file = join(folder, `${key}.windrow-state`);
    const written = new Date(Date.now() - days * 24 * 3_600_000);
    writeFileSync(file, key);
    utimesSync(file, written, written);
  }
  const values = await (await folderStore(folder)).get(["fresh", "expired", "missing"]);
  expect(values).toEqual([Buffer.from("fresh"), undefined, undefined]);
});

test("a folder loses its old states, and no file of anyone else", async () => {
  const folder = scratchFolder();
  for (const name of ["old.windrow-state", "notes.txt"]) {
    writeFileSync(join(folder, name), "");
    utimesSync(join(folder, name), 0, 0);
  }
  await (await folderStore(folder)).set("new", Uint8Array.of(1));
  await vi.waitFor(
    () => expect(readdirSync(folder).sort()).toEqual(["new.windrow-state", "notes.txt"]),
    60_000,
  );
});

test.each([
  ["fails", () => Promise.reject(new Error("down"))],
  ["hangs", () => new Promise(() => {})],
  ["gives rubbish", async (keys) => [keys].flat().map(() => Uint8Array.of(1, 2, 3))],
])("a store that %s costs no request", async (_, broken) => {
  const store = { get: broken, set: broken, delete: broken };
  const proxy = await startProxy(await startStrict(), { ...LIMIT, store });
  for (const steps of [40, 41, 42]) await say(proxy, toolLoop(steps));
  expect(proxy.ofType("compaction")).toHaveLength(1);
});
