import { generateText } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { expect, test } from "vitest";
import { aiSdk, anthropic, gemini, openaiChat, openaiResponses, writeRequest } from "./index.js";
import { APIS, PNG } from "./test-support/conversations.js";
import { STRICT } from "./test-support/strict-apis.js";

const say = (role, text) => ({ role, parts: [{ type: "text", text }] });
const tool = { type: "tool", name: "shell", input: "ls -l", output: "a.ts" };
const image = { type: "media", mediaType: "image/*", data: PNG };
const history = [
  say("system", "Be brief."),
  say("user", "List the files."),
  { role: "assistant", parts: [{ type: "text", text: " " }, tool, { type: "text", text: "One." }] },
  say("system", "Mind the time."),
  say("user", "Show me."),
  { role: "assistant", parts: [{ type: "tool-call", id: "shot", name: "screenshot", input: "" }] },
  say("user", "Hurry."),
  { role: "tool", parts: [{ type: "tool-result", id: "shot", output: "", attachments: [image] }] },
];

test.each(APIS)(
  "$name: a request is valid, and holds all that the history did",
  ({ name, format }) => {
    const body = writeRequest(format, history);
    const turns = body.messages ?? body.input ?? body.contents;
    STRICT[name](turns);
    for (const kept of ["Mind the time.", "ls -l", "a.ts", "Hurry."]) {
      expect(JSON.stringify(turns)).toContain(kept);
    }
    // Bedrock takes bytes and a bare format, and Ollama no type at all.
    const pictured = {
      bedrock: ['"format":"png"', JSON.stringify(Uint8Array.from(Buffer.from(PNG, "base64")))],
      ollama: [PNG],
    };
    for (const kept of pictured[name] ?? ["image/png", PNG])
      expect(JSON.stringify(turns)).toContain(kept);
    expect(JSON.stringify(body).split("Be brief.")).toHaveLength(2);
  },
);

test("the system prompt goes where each API keeps it", () => {
  const start = history.slice(0, 2);
  const system = { role: "system", content: "Be brief." };
  const user = { role: "user", content: "List the files." };
  expect(writeRequest(openaiChat, start)).toStrictEqual({ messages: [system, user] });
  expect(writeRequest(openaiResponses, start)).toStrictEqual({ input: [system, user] });
  expect(writeRequest(anthropic, start)).toStrictEqual({ system: "Be brief.", messages: [user] });
  expect(writeRequest(aiSdk, start)).toStrictEqual({ system: "Be brief.", messages: [user] });
  expect(writeRequest(gemini, start)).toStrictEqual({
    systemInstruction: { parts: [{ text: "Be brief." }] },
    contents: [{ role: "user", parts: [{ text: "List the files." }] }],
  });
  expect(writeRequest(anthropic, start.slice(1))).toStrictEqual({ messages: [user] });
});

test("a system prompt keeps its cache mark", () => {
  const content = [{ type: "text", text: "Be brief.", cache_control: { type: "ephemeral" } }];
  expect(writeRequest(anthropic, [anthropic.read({ role: "system", content })]).system).toEqual(
    content,
  );
});

test.each([anthropic, gemini])("$name: a request opens with the user", (format) => {
  const body = writeRequest(format, [{ role: "assistant", parts: [tool] }]);
  STRICT[format.name](body.messages ?? body.contents);
  expect((body.messages ?? body.contents)[0].role).toBe("user");
});

test("the AI SDK itself takes a request", async () => {
  const model = new MockLanguageModelV4({
    doGenerate: {
      content: [{ type: "text", text: "scripted" }],
      finishReason: { unified: "stop" },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    },
  });
  await generateText({ model, ...writeRequest(aiSdk, history) });
  expect(model.doGenerateCalls[0].prompt.map(({ role }) => role).join(" ")).toBe(
    "system user assistant tool assistant user user assistant tool user",
  );
});

test("a result from elsewhere answers a call that the API made, under the API's id and type", () => {
  const result = (id) => ({
    role: "tool",
    parts: [{ type: "tool-result", id, name: "f", output: "ok" }],
  });
  const custom = { type: "custom_tool_call", call_id: "f.0:1", name: "f", input: "free text" };
  expect(openaiResponses.write([openaiResponses.read(custom), result("f.0:1")])).toEqual([
    custom,
    { type: "custom_tool_call_output", call_id: "f.0:1", output: "ok" },
  ]);
  const call = { role: "model", parts: [{ functionCall: { name: "f" }, thoughtSignature: "s" }] };
  expect(gemini.write([gemini.read(call), result("")])).toStrictEqual([
    call,
    { role: "user", parts: [{ functionResponse: { name: "f", response: { output: "ok" } } }] },
  ]);
});

test("the items of a Responses reply can be held as one Message", () => {
  const items = [
    { type: "reasoning", id: "r", summary: [], encrypted_content: "e" },
    { type: "web_search_call", id: "w", status: "completed" },
    {
      type: "message",
      id: "m",
      role: "assistant",
      status: "completed",
      content: [{ type: "output_text", text: "so", annotations: [] }],
    },
    { type: "function_call", id: "fc", call_id: "a", name: "f", arguments: "" },
  ];
  const parts = items.flatMap((item) => openaiResponses.read(item).parts);
  expect(openaiResponses.write([{ role: "assistant", parts }])).toEqual(items);
});

test("thinking travels between Anthropic and the AI SDK, and nowhere else", () => {
  const content = [
    { type: "thinking", thinking: "hm", signature: "SIGNED" },
    { type: "redacted_thinking", data: "SIGNED" },
    { type: "text", text: "so" },
  ];
  const read = [anthropic.read({ role: "assistant", content })];
  const viaSdk = aiSdk.write(read).map((message) => aiSdk.read(message));
  expect(anthropic.write(viaSdk)).toEqual([{ role: "assistant", content }]);
  for (const format of [openaiChat, openaiResponses, gemini]) {
    expect(JSON.stringify(format.write(read))).not.toMatch(/SIGNED|hm/);
  }
});

test("an approval stands before its call's result, and follows the call's new id", () => {
  const written = aiSdk.write([
    {
      role: "assistant",
      parts: [
        { type: "tool-call", id: "a:1", name: "f", input: "{}" },
        { type: "approval", id: "p", callId: "a:1" },
      ],
    },
    { role: "tool", parts: [{ type: "approval", id: "p", approved: true }] },
    { role: "tool", parts: [{ type: "tool-result", id: "a:1", output: "ok" }] },
  ]);
  expect(
    written.flatMap(({ content }) => content.map((part) => [part.type, part.toolCallId])),
  ).toEqual([
    ["tool-call", "a_1"],
    ["tool-approval-request", "a_1"],
    ["tool-approval-response", undefined],
    ["tool-result", "a_1"],
  ]);
});
