import { describe, expect, test, vi } from "vitest";
import { APIS, serve, user } from "./test-support/client.js";

const TERMINAL = /\[DONE\]|response\.completed|message_stop/;

describe.each(APIS)("%s", (api) => {
  async function inject(fault, { stream = true, signal } = {}) {
    const server = await serve({ reply: () => fault, keepAlive: false });
    return { server, response: await server.post(api, [user("Go")], { stream }, { signal }) };
  }

  test.each([
    [
      { fault: "rate-limit", retryAfterMs: 1500 },
      429,
      { "retry-after-ms": "1500", "retry-after": "2" },
    ],
    [{ fault: "server-error" }, 500, {}],
    [{ fault: "overloaded" }, 529, {}],
    [{ fault: "html" }, 502, { "content-type": "text/html" }],
  ])("%o", async (fault, status, headers) => {
    const { response } = await inject(fault);
    expect(response.status).toBe(status);
    expect(Object.fromEntries(response.headers)).toMatchObject(headers);
  });

  test.each([true, false])("a reset breaks the body (stream: %s)", async (stream) => {
    const server = await serve({ reply: () => ({ fault: "reset" }) });
    const response = await server.post(api, [user("Go")], { stream });
    await expect(response.text()).rejects.toThrow("terminated");
  });

  test.each(["early-end", "stream-error"])(
    "%s sends output and no terminal event",
    async (fault) => {
      const text = await (await inject({ fault })).response.text();
      expect(text).toContain("This reply");
      expect(text).not.toMatch(TERMINAL);
      expect(text.includes("Overloaded")).toBe(fault === "stream-error");
    },
  );

  test("a stall stays open until the client leaves", async () => {
    const controller = new AbortController();
    const { server } = await inject({ fault: "stall", afterEvents: 0 }, controller);
    expect([server.openSockets(), server.openResponses()]).toEqual([1, 1]);
    controller.abort();
    await vi.waitFor(() => expect(server.openResponses()).toBe(0), 10_000);
  });

  test("broken tool JSON arrives in a stream that ends well", async () => {
    const text = await (await inject({ fault: "broken-tool-json" })).response.text();
    expect(text).toMatch(/"(arguments|partial_json|delta)":"c\/ind"/);
    expect(text).toMatch(TERMINAL);
  });

  test("a huge event", async () => {
    const { server, response } = await inject({ fault: "huge-event", bytes: 1e6 });
    expect((await response.text()).includes(`"${"x".repeat(1e6)}"`)).toBe(true);
    await vi.waitFor(() => expect(server.openSockets()).toBe(0), 10_000);
  });
});

test("a raw body survives cuts inside its characters", async () => {
  const body = "data: é😀\n\n";
  const { post } = await serve({ reply: () => ({ fault: "raw", body, cuts: [9, 7] }) });
  const chunks = [];
  for await (const chunk of (await post("openai-chat", [user("Go")])).body) chunks.push(chunk);
  expect(Buffer.concat(chunks).toString()).toBe(body);
});
