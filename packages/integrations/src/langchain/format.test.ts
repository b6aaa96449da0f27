import {
  AIMessage,
  ChatMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { compact, countRequest } from "@windrow/compaction";
import { isBoundToPrefix } from "@windrow/messages";
import { expect, test } from "vitest";
import { langchain } from "./format.js";

const long = "A line of the ledger, and nothing else.\n".repeat(2000);
const options = { format: langchain, maxTokens: 2000 };
const call = { id: "call_1", name: "write", args: { path: "a.txt", text: long } };
const rawCall = {
  id: call.id,
  type: "function",
  function: { name: "write", arguments: JSON.stringify(call.args) },
};
const result = new ToolMessage({ tool_call_id: call.id, content: "Written." });

test.for([
  [
    "Anthropic",
    {
      content: [
        { type: "text", text: long },
        { type: "tool_use", id: call.id, name: "write", input: call.args },
      ],
    },
  ],
  [
    "Gemini",
    { content: [{ type: "functionCall", functionCall: { name: "write", args: call.args } }] },
  ],
  [
    "standard blocks",
    { content: [{ type: "text", text: long }], response_metadata: { output_version: "v1" } },
  ],
  ["OpenAI chat", { content: long, additional_kwargs: { tool_calls: [rawCall] } }],
  [
    "OpenAI Responses",
    {
      content: [{ type: "text", text: long }],
      response_metadata: {
        output: [
          { type: "message", content: [{ type: "output_text", text: long }] },
          { type: "function_call", call_id: call.id, ...rawCall.function },
        ],
      },
    },
  ],
])("a clip reaches every copy that %s keeps of a reply", async ([, fields]) => {
  const reply = new AIMessage({ id: "m1", tool_calls: [call], ...fields });
  const before = JSON.stringify(reply);
  const { messages } = await compact([new HumanMessage("Write."), reply, result], options);
  expect(JSON.stringify(messages).length).toBeLessThan(30_000);
  expect(messages.at(-2)).toBeInstanceOf(AIMessage);
  expect(messages.at(-2)).toMatchObject({
    id: "m1",
    tool_calls: [{ id: call.id, args: { path: "a.txt" } }],
  });
  expect(messages.at(-1)).toBe(result);
  expect(JSON.stringify(reply)).toBe(before);
});

test("a clipped result keeps its other fields", async () => {
  const fields = {
    tool_call_id: call.id,
    name: "write",
    id: "m2",
    status: "error",
    artifact: { rows: 3 },
  };
  const reply = new AIMessage({ content: "", tool_calls: [{ ...call, args: {} }] });
  const history = [
    new HumanMessage("Write."),
    reply,
    new ToolMessage({ ...fields, content: long }),
  ];
  const clipped = (await compact(history, options)).messages.at(-1);
  expect(clipped).toBeInstanceOf(ToolMessage);
  expect(clipped).toMatchObject({ ...fields, content: expect.stringContaining("clipped") });
});

test.for([
  [{ type: "thinking", thinking: "Hm.", signature: "s" }, true],
  [{ type: "redacted_thinking", data: "s" }, true],
  [{ type: "reasoning", reasoning: "Hm.", signature: "s" }, true],
  [{ type: "non_standard", value: { type: "redacted_thinking", data: "s" } }, true],
  [{ type: "reasoning_content", reasoningText: { text: "Hm.", signature: "s" } }, true],
  [{ type: "reasoning", reasoning: "Hm." }, false],
])("%o is bound to its prefix: %s", ([block, isBound]) => {
  const [part] = langchain.read(new AIMessage({ content: [block] })).parts;
  expect([part.type, isBoundToPrefix(part)]).toEqual(["reasoning", isBound]);
});

const data = "QUJD".repeat(100_000);
test.for([
  ["OpenAI's", { type: "image_url", image_url: { url: `data:image/png;base64,${data}` } }],
  ["Anthropic's", { type: "image", source: { type: "base64", media_type: "image/png", data } }],
  ["the standard", { type: "image", mimeType: "image/png", data }],
  ["the older standard", { type: "image", source_type: "base64", mime_type: "image/png", data }],
])("an image in %s spelling counts as one, and outlives a clip beside it", async ([, block]) => {
  const image = new HumanMessage({ content: [block] });
  expect(langchain.read(image).parts).toMatchObject([
    { type: "media", mediaType: "image/png", data },
  ]);
  expect(countRequest([image], options)).toBeLessThan(2000);
  const both = new HumanMessage({ content: [block, { type: "text", text: long }] });
  const { messages } = await compact([both], { ...options, maxTokens: 8000 });
  expect(messages[0].content).toEqual([
    block,
    { type: "text", text: expect.stringContaining("clipped") },
  ]);
});

test("repairs a broken sequence, and keeps the answer to a call that could not be parsed", async () => {
  const broken = { ...rawCall, function: { name: "write", arguments: "{" } };
  const invalid = new AIMessage({ content: "", additional_kwargs: { tool_calls: [broken] } });
  expect(langchain.check([new HumanMessage("Go."), invalid, result])).toEqual([]);

  const reply = new AIMessage({ content: "", tool_calls: [{ ...call, id: "call_2", args: {} }] });
  const history = [new HumanMessage("Go."), result, reply, new HumanMessage("Stop.")];
  const { messages } = await compact(history, options);
  expect(messages.map(({ type }) => type)).toEqual(["human", "ai", "tool", "human"]);
  expect(messages[2]).toMatchObject({ tool_call_id: "call_2", status: "error" });
});

test("writes what it reads", () => {
  const reply = new AIMessage({ content: "Yes.", tool_calls: [{ ...call, type: "tool_call" }] });
  const history = [new SystemMessage("Be brief."), new HumanMessage("Go."), reply, result];
  const read = history.map(langchain.read);
  expect(langchain.write(read).map(langchain.read)).toEqual(read);
  expect(langchain.read(new ChatMessage("Be brief.", "developer")).role).toBe("system");
});

test("names a message that is not one of LangChain's", async () => {
  const history = [new HumanMessage("Go."), { role: "user", content: "Go." }];
  await expect(compact(history, options)).rejects.toThrow(/Message 1: Not a LangChain message/);
});
