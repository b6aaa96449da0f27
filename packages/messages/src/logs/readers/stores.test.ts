import { convertToModelMessages } from "ai";
import { describe, expect, it } from "vitest";
import { parseLog } from "../index.js";
import {
  assistant,
  bash,
  parseLines,
  read,
  system,
  tool,
  user,
  values,
} from "../test-support/fixtures.js";

const opening = [system("Be brief."), user("Fix the menu")];

describe("ai-sdk-ui", () => {
  it("gives what the SDK's own conversion gives", async () => {
    const { messages } = read("ai-sdk-ui.json");
    expect(messages).toEqual(await convertToModelMessages(values("ai-sdk-ui.json")[0]));
  });

  it("takes a chat of text alone, and leaves Windrow's own messages", () => {
    const message = { role: "user", parts: [{ type: "text", text: "Hi" }] };
    expect(parseLines({ id: "1", ...message }).kind).toBe("ai-sdk-ui");
    expect(parseLines(message).kind).toBe("windrow");
  });

  it("reports a denied call as denied", () => {
    const approval = { id: "p", approved: false, reason: "Not yet" };
    const part = {
      type: "tool-push",
      toolCallId: "a",
      state: "output-denied",
      input: {},
      approval,
    };
    const { messages } = parseLines({ role: "assistant", parts: [part] });
    expect(messages[1].content[1].output).toEqual({ type: "execution-denied", reason: "Not yet" });
  });

  it("reads both forms of version 4", () => {
    const call = { toolCallId: "a", toolName: "ls" };
    const toolInvocation = { ...call, args: {}, state: "result", result: "menu.ts" };
    const parts = [
      { type: "tool-invocation", toolInvocation },
      { type: "step-start" },
      { type: "text", text: "Done." },
    ];
    for (const fields of [{ parts }, { toolInvocations: [toolInvocation] }]) {
      expect(parseLines(user("Go"), { ...assistant("Done."), ...fields }).messages).toEqual([
        user([{ type: "text", text: "Go" }]),
        assistant([{ type: "tool-call", ...call, input: {} }]),
        {
          role: "tool",
          content: [{ type: "tool-result", ...call, output: { type: "text", value: "menu.ts" } }],
        },
        assistant([{ type: "text", text: "Done." }]),
      ]);
    }
  });
});

describe("langchain", () => {
  const expected = [
    ...opening,
    assistant("Looking.", bash("a", "ls"), bash("b", "npm test")),
    tool("a", "menu.ts"),
    tool("b", "1 failed\n[error]"),
    assistant("Done."),
  ];

  // Both fixtures were written by @langchain/core.
  it.each(["langchain.json", "langchain.jsonl"])("%s gives each call once", (name) => {
    expect(read(name)).toMatchObject({ messages: expected, warnings: [] });
  });

  it("finds the messages of a thread's state, a checkpoint and a traced run", () => {
    const messages = values("langchain.jsonl").map(({ type, data }) => ({ type, ...data }));
    for (const holder of [
      { values: { messages } },
      { channel_values: { messages } },
      { inputs: { messages: [messages] } },
    ]) {
      expect(parseLines(holder).messages).toEqual(expected);
    }
  });

  it("pairs the function calls of old versions, which have no id", () => {
    const additional_kwargs = { function_call: bash("", "ls").function };
    const log = parseLines(
      { type: "ai", content: "", additional_kwargs },
      { type: "function", content: "menu.ts" },
    );
    expect(log.messages).toEqual([
      assistant(null, bash("call_0", "ls")),
      tool("call_0", "menu.ts"),
    ]);
  });
});

describe("otel-genai", () => {
  const expected = [
    ...opening,
    assistant("Looking.", bash("a", "ls"), bash("b", "npm test")),
    tool("a", '{"files":["menu.ts"]}'),
    tool("b", "1 failed"),
    assistant("Done."),
  ];
  const [[prompt, ...turns]] = values("otel-genai.json");
  const attributes = {
    "gen_ai.system_instructions": prompt.parts,
    "gen_ai.input.messages": turns.slice(0, -1),
    "gen_ai.output.messages": turns.slice(-1),
  };

  it("reads bare messages, and a span's attributes", () => {
    expect(read("otel-genai.json").messages).toEqual(expected);
    expect(parseLines({ name: "chat", attributes }).messages).toEqual(expected);
  });

  it("reads OTLP, with its values as JSON text or as typed values, and skips other spans", () => {
    const pairs = (fields, write) =>
      Object.entries(fields).map(([key, value]) => ({ key, value: write(value) }));
    const typed = (value) =>
      typeof value === "string"
        ? { stringValue: value }
        : Array.isArray(value)
          ? { arrayValue: { values: value.map(typed) } }
          : { kvlistValue: { values: pairs(value, typed) } };
    const spans = [typed, (value) => typed(JSON.stringify(value))].map((write) => ({
      attributes: pairs(attributes, write),
    }));
    const text = JSON.stringify({
      resourceSpans: [{ scopeSpans: [{ spans: [{ name: "GET" }, ...spans] }] }],
    });
    for (const conversation of [1, 2])
      expect(parseLog(text, { conversation }).messages).toEqual(expected);
  });
});

describe("chatgpt", () => {
  it("follows the current branch, with its calls", () => {
    const call = (id, name, input) => ({
      id,
      type: "function",
      function: { name, arguments: input },
    });
    const { messages, warnings } = read("chatgpt.json");
    expect(messages).toEqual([
      system("Be brief."),
      user("[attached: sediment://file_1]\nFix the menu"),
      assistant(null, call("call_0", "web_run", '{"q":"menu"}')),
      tool("call_0", "[result not recorded]"),
      assistant(null, call("call_1", "python", '{"input":"2 + 2"}')),
      tool("call_1", "4"),
      assistant("Done."),
    ]);
    expect(warnings.join()).toContain("branches that the user left (1)");
  });

  it("takes the newest branch where none is current, and ends on a circle", () => {
    const [[{ mapping }]] = values("chatgpt.json");
    mapping.root.parent = "output";
    expect(parseLines({ mapping }).messages).toEqual(read("chatgpt.json").messages);
  });
});

it("sharegpt reads both spellings of a call, and leaves a mere mention as text", () => {
  const { messages, tools } = read("sharegpt.json");
  expect(messages).toEqual([
    ...opening,
    assistant(null, bash("call_0", "ls")),
    tool("call_0", "menu.ts"),
    assistant("Looking.", bash("call_1", "npm test"), bash("call_2", "ls")),
    tool("call_1", "1 failed"),
    tool("call_2", "menu.ts"),
    assistant("Write <tool_call> before a call."),
  ]);
  expect(tools).toEqual([
    { type: "function", function: { name: "bash", parameters: { type: "object" } } },
  ]);
});
