import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { startLlamaServer } from "@windrow/strict-server/llama";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { generate } from "../index.js";
import { ADAPTERS, APIS, collect, HELLO, streamed, user } from "../test-support/setup.js";

const contextWindow = 1024;
let server;
beforeAll(async () => void (server = await startLlamaServer({ contextWindow })), 600_000);
afterAll(() => server?.stop());

describe.each(APIS)("%s on llama.cpp", (api) => {
  const connect = (options = {}) =>
    ADAPTERS[api]("tiny", {
      baseUrl: `${server.url}/v1`,
      contextWindow,
      maxOutputTokens: 16,
      maxRetries: 0,
      ...options,
    });

  test("holds a conversation", async () => {
    const model = connect();
    const events = await collect(model.stream({ system: "Be brief.", ...HELLO }));
    const first = events.at(-1);
    expect(streamed(events, "text")).not.toBe("");
    expect(first.usage.outputTokens).toBeGreaterThan(0);
    const second = await generate(model, {
      system: "Be brief.",
      messages: [...HELLO.messages, first.message, user("More")],
    });
    expect(second.usage.inputTokens).toBeGreaterThan(first.usage.inputTokens);
    expect(second.usage.cacheReadTokens).toBeGreaterThan(0);
  });

  test("gives the real window of a model that claims more", async () => {
    const error = await generate(connect({ contextWindow: 100_000 }), {
      messages: [user("word ".repeat(2000))],
    }).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: "context_overflow", limit: contextWindow });
    expect(error.requested).toBeGreaterThan(2000);
  });

  test("reports a reply that its output limit ended", async () => {
    const reply = await generate(connect({ body: { ignore_eos: true } }), HELLO);
    expect(reply).toMatchObject({ stopReason: "length", usage: { outputTokens: 16 } });
  });

  test("reports a window that fills in mid-reply", async () => {
    const model = connect({ maxOutputTokens: 1000, body: { ignore_eos: true } });
    const failed = generate(model, { messages: [user("word ".repeat(150))] });
    await expect(failed).rejects.toMatchObject({ kind: "context_overflow", limit: contextWindow });
  });
});

test("a schema makes even a model with random weights answer in JSON", async () => {
  const model = ADAPTERS.chat("tiny", { baseUrl: `${server.url}/v1`, contextWindow });
  const schema = { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] };
  const { text } = await generate(model, { ...HELLO, output: { schema } });
  expect(JSON.parse(text)).toEqual({ ok: expect.any(Boolean) });
});

test("the README's example runs", async () => {
  const [, code] = /```ts server\n(.*?)```/s.exec(readFileSync("README.md", "utf8"));
  const env = { ...process.env, BASE_URL: `${server.url}/v1` };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "-e", code],
    { env },
  );
  expect(stdout).toContain("inputTokens");
});
