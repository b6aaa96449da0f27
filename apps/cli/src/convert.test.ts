import { parseLog, stringifyJson } from "@windrow/messages/logs";
import { expect, it } from "vitest";
import { APIS } from "./apis.js";
import { convert } from "./convert.js";
import { findOmissions, outputOf } from "./request.js";
import { step, user } from "./test-support/steps.js";

const ID = "12345678901234567891";
const chat = JSON.stringify([
  user("Find it."),
  ...step("a", "find", { id: 0, code: ID }, "Found."),
]);

function convertText(text, to, kind) {
  const { request } = convert(parseLog(text, { kind }), to);
  return stringifyJson(outputOf(request, request.messages));
}

it.each(APIS)("a long id stays a number with all its digits, from %s to every API", (from) => {
  const source = convertText(chat.replace(":0,", `:${ID},`), from);
  for (const to of APIS) {
    const written = convertText(source, to, from).replaceAll("\\", "");
    expect(written, to).toContain(`{"id":${ID},"code":"${ID}"}`);
  }
});

it("reads Bedrock's tools, and names the settings that it leaves out", () => {
  const tools = [
    { toolSpec: { name: "find", inputSchema: { json: { type: "object" } } } },
    { cachePoint: { type: "default" } },
  ];
  const body = {
    messages: [user([{ text: "Hi" }])],
    toolConfig: { tools, toolChoice: { any: {} } },
  };
  const { request } = convert(parseLog(JSON.stringify(body)), "anthropic");
  expect(request.tools).toEqual([{ name: "find", input_schema: { type: "object" } }]);
  expect(request.warnings).toEqual([
    "Left out fields that are not converted to anthropic: toolChoice.",
  ]);
});

it("warns that Bedrock needs the tools that a log does not hold", () => {
  const { request } = convert(parseLog(chat), "bedrock");
  expect(findOmissions(request, request.messages)).toEqual([expect.stringContaining("toolConfig")]);
  expect(findOmissions({ ...request, tools: [{}] }, request.messages)).toEqual([]);
});
