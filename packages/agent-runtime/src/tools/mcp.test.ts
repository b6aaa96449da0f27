import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { createAgent, mcpTools } from "../index.js";
import { define, resultsIn } from "../test-support/helpers.js";

test("the tools of a server on the official SDK plug in", async () => {
  const server = new McpServer({ name: "server", version: "1" });
  const sum = {
    inputSchema: { a: z.number(), b: z.number() },
    annotations: { readOnlyHint: true },
  };
  server.registerTool("math.add", sum, ({ a, b }) => ({
    content: [{ type: "text", text: `${a + b}` }],
  }));
  server.registerTool("shot", {}, () => ({
    content: [
      { type: "image", mimeType: "image/png", data: "AAAA" },
      { type: "resource", resource: { uri: "note://1", text: "A note" } },
    ],
  }));
  server.registerTool("fail", {}, () => Promise.reject(new Error("No luck")));
  const client = new Client({ name: "client", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);

  const tools = await mcpTools(client, { prefix: "m_" });
  const adds = [{ a: 2, b: 3 }, { a: "2" }].map((input) => ({ name: "m_math_add", input }));
  const model = scriptedModel([
    { calls: [...adds, { name: "m_shot" }, { name: "m_fail" }] },
    "Done.",
  ]);
  await createAgent({ model, tools }).run("c", "Go");

  expect(model.requests[0].tools[0].inputSchema.required).toEqual(["a", "b"]);
  expect(resultsIn(model.requests[1])).toMatchObject([
    { output: "5" },
    { isError: true, output: expect.stringContaining("not valid") },
    { output: "A note", attachments: [{ type: "media", mediaType: "image/png", data: "AAAA" }] },
    { isError: true, output: "No luck" },
  ]);
  expect(tools.m_math_add.repeatable).toBe(false);
  expect((await mcpTools(client, { trustHints: true })).math_add.repeatable).toBe(true);

  const adder = define("adder", "context: fork\nallowed-tools: Calculator", "Add.");
  const forked = scriptedModel([{ calls: [adds[0]] }, "Done."]);
  await createAgent({
    model: forked,
    tools: await mcpTools(client, { prefix: "m_", aliases: { "math.add": ["Calculator"] } }),
    definitions: { definitions: [adder], loadBody: (body) => body },
  }).run("c", "/adder");
  expect(forked.requests[0].tools.map(({ name }) => name)).toEqual(["m_math_add", "recall"]);
  expect(resultsIn(forked.requests[1])).toMatchObject([{ output: "5" }]);
  await expect(mcpTools(client, { aliases: { add: "Calculator" } })).rejects.toThrow(
    /aliases.add: .*math.add/,
  );
  await client.close();
});
