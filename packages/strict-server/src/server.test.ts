import { expect, test } from "vitest";
import { spawnStrictServer, startStrictServer } from "./index.js";
import { serve, user } from "./test-support/client.js";

const chat = ({ url }, body = JSON.stringify({ messages: [user("Go")] })) =>
  fetch(`${url}/v1/chat/completions`, { method: "POST", body });

test("keep: last holds the counts and the newest request", async () => {
  const { json, requests, counts } = await serve({ keep: "last" });
  for (const text of ["a", "b", "c"]) await json("anthropic", [user(text)], { system: "S" });
  expect(counts.requests).toBe(3);
  expect(requests).toMatchObject([{ api: "anthropic", index: 2, text: "S\nc" }]);
});

test("latency delays the response", async () => {
  const server = await serve({ latencyMs: 100 });
  const start = performance.now();
  await chat(server);
  expect(performance.now() - start).toBeGreaterThan(95);
});

test("a body that is not JSON is a rejection, and another path a 404", async () => {
  const server = await serve();
  expect((await chat(server, "{")).status).toBe(400);
  expect(server.rejections).toMatchObject([{ rule: "malformed", rawBody: "{" }]);
  expect((await fetch(`${server.url}/v1/models`)).status).toBe(404);
});

test("an error in the script is not lost", async () => {
  const server = await startStrictServer({ reply: () => Promise.reject(new Error("Oops")) });
  expect((await chat(server)).status).toBe(500);
  await expect(server.close()).rejects.toThrow("Oops");
});

test("it runs in a child process", async () => {
  const server = await spawnStrictServer(new URL("../fixtures/echo-options.js", import.meta.url), [
    "Hi",
  ]);
  expect((await (await chat(server)).json()).choices[0].message.content).toBe("Hi Go");
  expect((await server.records()).requests).toMatchObject([{ text: "Go" }]);
  await server.close();
  await expect(chat(server)).rejects.toThrow();
});
