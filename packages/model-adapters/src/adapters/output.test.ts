import { createOpenAI } from "@ai-sdk/openai";
import { expect, test } from "vitest";
import { fromAiSdk } from "../ai-sdk.js";
import { generate } from "../index.js";
import { ADAPTERS, APIS, HELLO, serve, TOOLS } from "../test-support/setup.js";

const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});
const closed = (...given) => ({ ...object(...given), additionalProperties: false });
const order = object({
  id: { type: "integer", minimum: 1 },
  lines: { type: "array", items: { oneOf: [object({ pattern: { enum: ["a"] } }), { const: 0 }] } },
});
const enforced = closed({
  id: { type: "integer" },
  lines: { type: "array", items: { anyOf: [closed({ pattern: { enum: ["a"] } }), { const: 0 }] } },
});

const formatIn = (body) =>
  body.output_config?.format ?? body.response_format?.json_schema ?? body.text?.format;

/** The format of each request that one call makes. */
async function formatsSent(api, request, { id = "gpt-5", refuses = () => false } = {}) {
  const server = await serve({ reply: () => "{}" });
  const formats = [];
  async function spy(url, init) {
    formats.push(formatIn(await new Response(init.body).json()));
    if (!refuses(formats.at(-1))) return fetch(url, init);
    const error = { type: "invalid_request_error", message: "This format is unavailable." };
    return Response.json({ error }, { status: 400 });
  }
  const options = { apiKey: "none", fetch: spy };
  const model =
    api === "ai-sdk"
      ? fromAiSdk(createOpenAI({ ...options, baseURL: `${server.url}/v1` }).chat(id))
      : ADAPTERS[api](id, { ...options, baseUrl: `${server.url}/v1`, contextWindow: 9000 });
  await generate(model, { ...HELLO, tools: TOOLS, ...request });
  return formats;
}

test.each([...APIS, "ai-sdk"])("%s sends what a provider can enforce", async (api) => {
  const [format] = await formatsSent(api, { output: { schema: order } });
  expect(format.schema).toEqual(enforced);
  expect(await formatsSent(api, {})).toEqual([undefined]);
});

test.each([...APIS, "ai-sdk"])("%s asks again without a schema that is refused", async (api) => {
  const request = { output: { schema: order } };
  expect(await formatsSent(api, request, { refuses: Boolean })).toEqual([
    expect.anything(),
    undefined,
  ]);
  await expect(formatsSent(api, request, { refuses: () => true })).rejects.toMatchObject({
    kind: "invalid_request",
  });
});

test.each([
  ["a map", object({ prices: { type: "object", additionalProperties: { type: "number" } } })],
  ["any value", object({ value: {} })],
  ["a tuple", object({ pair: { type: "array", prefixItems: [{ type: "string" }] } })],
  ["a nullable field", object({ note: { type: "string", nullable: true } })],
  [
    "fields beside choices",
    { ...object({ id: { const: 1 } }), anyOf: [object({ a: { const: 1 } })] },
  ],
])("a schema with %s is not narrowed", async (_, schema) => {
  expect(await formatsSent("anthropic", { output: { schema } })).toEqual([undefined]);
  expect(await formatsSent("chat", { output: { schema } })).toEqual([
    { name: "answer", schema, strict: false },
  ]);
});

test("an optional property stays optional", async () => {
  const output = { schema: object({ note: { type: "string" } }, []) };
  expect(await formatsSent("responses", { output })).toMatchObject([{ ...output, strict: false }]);
  expect(await formatsSent("anthropic", { output })).toMatchObject([output]);
});

test.each(["qwen3:8b", "openai/gpt-oss-20b"])("%s stays free to call a tool", async (id) => {
  const output = { schema: order };
  expect(await formatsSent("chat", { output }, { id })).toEqual([undefined]);
  expect(await formatsSent("chat", { output, toolChoice: "none" }, { id })).toMatchObject([
    { strict: true },
  ]);
});

test.each(["$defs", "definitions"])("a reference into %s keeps its target", async (key) => {
  const [$ref, line] = [`#/${key}/line`, { sku: { type: "string" } }];
  const schema = {
    ...object({ line: { $ref, description: "One" } }),
    [key]: { line: object(line) },
  };
  const [format] = await formatsSent("responses", { output: { schema } });
  expect(format.schema).toEqual({ ...closed({ line: { $ref } }), [key]: { line: closed(line) } });
});
