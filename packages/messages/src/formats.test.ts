import { describe, expect, test } from "vitest";
import { aiSdk, anthropic, FormatError, gemini, groupStarts, isBoundToPrefix } from "./index.js";
import { openaiChat, openaiResponses, windrow } from "./index.js";
import { PNG } from "./test-support/conversations.js";

function edit(format, message, change) {
  const read = format.read(message);
  return format.write([{ ...read, parts: read.parts.map((part) => ({ ...part, ...change })) }])[0];
}

describe("read", () => {
  const circular = {};
  circular.self = circular;

  test.each([
    [openaiChat, null, undefined],
    [openaiChat, { role: "constructor", content: "x" }, "role"],
    [openaiChat, { role: "tool", content: "x" }, "tool_call_id"],
    [
      openaiChat,
      { role: "assistant", tool_calls: [{ id: "a", function: { name: "f", arguments: {} } }] },
      "tool_calls[0].function.arguments",
    ],
    [openaiChat, { role: "assistant", content: [{ type: "tool_use" }] }, "content[0].type"],
    [openaiResponses, { type: "function_call", name: "f", arguments: "" }, "call_id"],
    [openaiResponses, { role: "user", content: 5 }, "content"],
    [
      anthropic,
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "a", content: [{ type: "text", text: "" }, 5] },
        ],
      },
      "content[0].content[1]",
    ],
    [
      anthropic,
      { role: "assistant", content: [{ type: "tool_use", id: "a", name: "f", input: circular }] },
      "content[0].input",
    ],
    [gemini, { role: "user", content: "x" }, "parts"],
    [gemini, { role: "model", parts: [{ functionCall: {} }] }, "parts[0].functionCall.name"],
    [
      aiSdk,
      {
        role: "tool",
        content: [{ type: "tool-result", toolCallId: "a", toolName: "f", result: 1 }],
      },
      "content[0].output",
    ],
    [windrow, { role: "user", parts: [{ type: "text" }] }, "parts[0].text"],
  ])("a malformed message names its field (%#)", (format, message, field) => {
    expect(() => format.read(message)).toThrow(FormatError);
    expect(() => format.read(message)).toThrow(
      expect.objectContaining({
        code: "invalid-message",
        field,
        message: expect.stringContaining(field ?? "an object"),
      }),
    );
  });

  test("results alone are the tool's turn, and a developer is the system", () => {
    const result = { type: "tool_result", tool_use_id: "a", content: "ok" };
    expect(anthropic.read({ role: "user", content: [result] }).role).toBe("tool");
    expect(
      anthropic.read({ role: "user", content: [result, { type: "text", text: "hi" }] }).role,
    ).toBe("user");
    expect(
      gemini.read({ role: "user", parts: [{ functionResponse: { name: "f", response: {} } }] })
        .role,
    ).toBe("tool");
    expect(openaiChat.read({ role: "developer", content: "x" }).role).toBe("system");
    expect(openaiResponses.read({ role: "developer", content: "x" }).role).toBe("system");
  });

  const big = "QUJD".repeat(1000);
  test.each([
    [openaiChat, { role: "tool", tool_call_id: "a", content: [{ type: "text", text: big, x: 1 }] }],
    [
      openaiChat,
      {
        role: "user",
        content: [{ type: "image_url", image_url: { url: `data:image/png;base64,${big}` } }],
      },
    ],
    [
      openaiResponses,
      { type: "reasoning", id: "r", summary: [{ type: "summary_text", text: big }] },
    ],
    [
      openaiResponses,
      {
        type: "message",
        id: "m",
        role: "assistant",
        content: [{ type: "output_text", text: big }],
      },
    ],
    [
      anthropic,
      { role: "user", content: [{ type: "document", source: { type: "text", data: big } }] },
    ],
    [
      anthropic,
      {
        role: "user",
        content: [
          { type: "image", source: { type: "base64", media_type: "image/png", data: big } },
        ],
      },
    ],
    [gemini, { role: "user", parts: [{ functionResponse: { name: "f", response: { a: big } } }] }],
    [aiSdk, { role: "user", content: [{ type: "image", image: Buffer.from(big, "base64") }] }],
  ])("large text is held once (%#)", (format, message) => {
    expect(JSON.stringify(format.read(message)).split(big)).toHaveLength(2);
  });

  test("a field named __proto__ stays a field", () => {
    const message = JSON.parse('{"role":"user","content":"x","__proto__":{"a":1}}');
    expect(JSON.stringify(openaiChat.write([openaiChat.read(message)]))).toContain(
      '"__proto__":{"a":1}',
    );
  });

  test("Anthropic's system message may hold settings alone", () => {
    const message = { role: "system", output_config: { effort: "low" } };
    expect(anthropic.write([anthropic.read(message)])).toStrictEqual([message]);
    expect(anthropic.check([{ role: "user", content: "x" }, message])).toEqual([]);
  });

  test("a Message reads as itself", () => {
    const message = { role: "user", parts: [{ type: "text", text: "x" }] };
    expect(windrow.read(message)).toBe(message);
  });
});

describe("an edited result", () => {
  test("keeps Anthropic's cache mark and error flag", () => {
    const marked = { type: "text", cache_control: { type: "ephemeral" } };
    const result = { type: "tool_result", tool_use_id: "a", is_error: true };
    const content = [
      {
        ...result,
        content: [
          { type: "text", text: "one" },
          { ...marked, text: "two" },
        ],
      },
    ];
    expect(edit(anthropic, { role: "user", content }, { output: "cut" }).content).toEqual([
      { ...result, content: [{ ...marked, text: "cut" }] },
    ]);
  });

  test("never has both of Anthropic's status and is_error", () => {
    const result = { type: "tool_result", tool_use_id: "a", content: "x" };
    const message = { role: "user", content: [{ ...result, status: "completed" }] };
    expect(edit(anthropic, message, { isError: true }).content).toEqual([
      { ...result, status: "failed" },
    ]);
  });

  test.each([
    [{ rows: [1, 2] }, '{"rows":[1]}', { rows: [1] }],
    [{ rows: [1, 2] }, "[masked]", { output: "[masked]" }],
    [{ rows: [1, 2] }, "[1]", { output: "[1]" }],
    [{ error: { code: 5 } }, "[masked]", { error: "[masked]" }],
  ])("is an object for Gemini (%#)", (response, output, written) => {
    const message = { role: "user", parts: [{ functionResponse: { name: "f", response } }] };
    expect(edit(gemini, message, { output }).parts).toEqual([
      { functionResponse: { name: "f", response: written } },
    ]);
  });

  test.each([
    ["json", "[1]", { type: "json", value: [1] }],
    ["json", "[masked]", { type: "text", value: "[masked]" }],
    ["error-json", "[masked]", { type: "error-text", value: "[masked]" }],
  ])("has the AI SDK's type for what it now holds (%#)", (type, output, written) => {
    const content = [
      { type: "tool-result", toolCallId: "a", toolName: "f", output: { type, value: [1, 2] } },
    ];
    expect(edit(aiSdk, { role: "tool", content }, { output }).content[0].output).toEqual(written);
  });

  test("is still a list of runs, or a screenshot, for OpenAI's built-in tools", () => {
    const run = { stdout: "long", stderr: "", outcome: { type: "exit", exit_code: 1 } };
    const shell = { type: "shell_call_output", call_id: "a", output: [run] };
    expect(edit(openaiResponses, shell, { output: '["cut"]' }).output).toEqual([
      { ...run, stdout: '["cut"]' },
    ]);
    const output = { type: "computer_screenshot", image_url: `data:image/png;base64,${PNG}` };
    const screen = edit(
      openaiResponses,
      { type: "computer_call_output", call_id: "a", output },
      { attachments: [] },
    );
    expect(screen.output).toEqual({
      ...output,
      image_url: expect.stringMatching(/^data:image\/png/),
    });
    expect(screen.output.image_url).not.toBe(output.image_url);
  });
});

test.each([
  [anthropic, { content: [{ type: "thinking", thinking: "", signature: "s" }] }, true],
  [anthropic, { content: [{ type: "redacted_thinking", data: "r" }] }, true],
  [anthropic, { content: "text" }, false],
  [
    aiSdk,
    {
      content: [
        { type: "reasoning", text: "", providerOptions: { anthropic: { redactedData: "r" } } },
      ],
    },
    true,
  ],
  [
    aiSdk,
    {
      content: [{ type: "reasoning", text: "t", providerOptions: { bedrock: { signature: "s" } } }],
    },
    true,
  ],
  [
    aiSdk,
    {
      content: [
        { type: "reasoning", text: "t", providerOptions: { google: { thoughtSignature: "s" } } },
      ],
    },
    false,
  ],
  [openaiChat, { thinking_blocks: [{ type: "thinking", thinking: "t", signature: "s" }] }, true],
  [
    openaiChat,
    {
      reasoning_details: [
        { type: "reasoning.encrypted", data: "r", format: "anthropic-claude-v1" },
      ],
    },
    true,
  ],
  [openaiChat, { reasoning_content: "t" }, false],
])("F3: only Anthropic's thinking is bound to its prefix (%#)", (format, fields, isBound) => {
  expect(format.read({ role: "assistant", ...fields }).parts.map(isBoundToPrefix)).toEqual([
    isBound,
  ]);
});

describe("groupStarts", () => {
  const starts = (format, wire) => groupStarts(wire.map((message) => format.read(message)));
  const user = { role: "user", content: "go" };
  const said = (...content) => ({ role: "assistant", content });
  const use = (id) => ({ type: "tool_use", id, name: "f", input: {} });
  const result = (id, fields = {}) => ({
    role: "user",
    content: [{ type: "tool_result", tool_use_id: id, ...fields }],
  });

  test("F4 F7: Responses items are cut between steps, and never after reasoning", () => {
    const step = (call_id) => [
      { type: "reasoning", id: "r", summary: [] },
      { role: "assistant", content: "so" },
      { type: "function_call", call_id, name: "f", arguments: "{}" },
      { type: "function_call_output", call_id, output: "" },
    ];
    expect(starts(openaiResponses, [user, ...step("a"), ...step("b")])).toEqual([0, 1, 5]);
  });

  test("F2: Anthropic's same-role neighbours are one turn", () => {
    const thinking = { type: "thinking", thinking: "", signature: "s" };
    const wire = [
      user,
      said(thinking),
      said(use("a")),
      said(use("b")),
      result("a"),
      result("b"),
      user,
    ];
    expect(starts(anthropic, wire)).toEqual([0, 1, 6]);
  });

  test("a provider-run call stays with a result that comes turns later", () => {
    const run = { type: "server_tool_use", id: "s", name: "code_execution", input: {} };
    const done = { type: "code_execution_tool_result", tool_use_id: "s", content: {} };
    expect(starts(anthropic, [user, said(run, use("a")), result("a"), said(done), user])).toEqual([
      0, 1, 4,
    ]);
  });

  test("a running call stays with its later results", () => {
    const wire = [
      user,
      said(use("a")),
      result("a", { status: "running" }),
      said({ type: "text", text: "t" }),
      result("a"),
      user,
    ];
    expect(anthropic.check(wire)).toEqual([]);
    expect(starts(anthropic, wire)).toEqual([0, 1, 5]);
  });

  test("plain messages can all be parted", () => {
    const answer = { role: "assistant", content: "a" };
    expect(starts(openaiChat, [user, user, answer, answer])).toEqual([0, 1, 2, 3]);
    expect(groupStarts([])).toEqual([]);
  });
});
