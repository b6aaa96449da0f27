import { expect, it } from "vitest";
import { convertTools } from "./tools.js";

const schema = { type: "object", properties: { type: { type: "string" } } };
const tool = { name: "find", description: "Finds files" };
const spellings = {
  "openai-chat": [{ type: "function", function: { ...tool, parameters: schema } }],
  "openai-responses": [{ type: "function", ...tool, parameters: schema, strict: false }],
  anthropic: [{ ...tool, input_schema: schema }],
  gemini: [{ functionDeclarations: [{ ...tool, parametersJsonSchema: schema }] }],
};

it.each(Object.keys(spellings))("writes every API's function tool for %s", (to) => {
  for (const source of [...Object.values(spellings), [{ ...tool, inputSchema: schema }]]) {
    expect(convertTools(source, to)).toEqual({ tools: spellings[to], lost: [] });
  }
});

it("turns Gemini's own schemas into JSON Schema", () => {
  const parameters = { type: "OBJECT", properties: { type: { type: "STRING" } } };
  const { tools } = convertTools([{ functionDeclarations: [{ ...tool, parameters }] }], "ai-sdk");
  expect(tools).toEqual({ find: { description: tool.description, inputSchema: schema } });
});

it("names the tools that only their provider has", () => {
  const own = [
    { type: "web_search" },
    { type: "bash_20250124", name: "bash" },
    { googleSearch: {} },
  ];
  expect(convertTools(own, "openai-chat")).toEqual({
    tools: undefined,
    lost: ["web_search", "bash", "googleSearch"],
  });
});
