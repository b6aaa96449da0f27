import { describe, expect, test } from "vitest";
import { aiSdk, anthropic, checkPairing, gemini, openaiChat } from "./index.js";
import { openaiResponses, repairSequence, windrow } from "./index.js";

const NO_RESULT = "[windrow: no result was recorded for this call]";
const user = { role: "user", content: "go" };
const answer = { role: "assistant", content: "done" };

/** Asserts the problems, as "code@index", and gives the repaired messages. */
function repaired(format, wire, ...expected) {
  const { messages, problems } = repairSequence(format, wire);
  expect(problems.map(({ code, index }) => `${code}@${index}`)).toEqual(expected);
  expect(format.check(messages)).toEqual([]);
  return messages;
}

describe("openai-chat", () => {
  const calls = (...ids) => ({
    role: "assistant",
    tool_calls: ids.map((id) => ({
      id,
      type: "function",
      function: { name: "f", arguments: "{}" },
    })),
  });
  const result = (id, content = "ok") => ({ role: "tool", tool_call_id: id, content });

  test("a displaced result moves to its call, as the same object", () => {
    const late = result("a");
    expect(repaired(openaiChat, [user, calls("a"), answer, late], "displaced-result@3")[2]).toBe(
      late,
    );
  });

  test("orphans and duplicates go, and an unanswered call gets an error", () => {
    const wire = [result("x"), user, calls("a", "b"), result("a"), result("a", "again"), user];
    expect(
      repaired(openaiChat, wire, "orphan-result@0", "unanswered-call@2", "duplicate-result@4"),
    ).toEqual([user, calls("a", "b"), result("a"), result("b", NO_RESULT), user]);
  });

  test("the last calls are left waiting, even where something else is repaired", () => {
    const wire = [user, calls("a", "b"), result("a")];
    expect(repaired(openaiChat, [result("x"), ...wire], "orphan-result@0")).toEqual(wire);
  });

  test("an id that comes again belongs to the later round", () => {
    const wire = [user, calls("a"), user, calls("a"), result("a")];
    expect(repaired(openaiChat, wire, "unanswered-call@1")).toEqual(
      wire.toSpliced(2, 0, result("a", NO_RESULT)),
    );
  });

  test("a malformed message is named by its index", () => {
    expect(() => repairSequence(openaiChat, [user, { role: "tool", content: "" }])).toThrow(
      expect.objectContaining({
        index: 1,
        field: "tool_call_id",
        message: expect.stringMatching(/^Message 1: /),
      }),
    );
  });
});

describe("openai-responses", () => {
  const call = { type: "function_call", call_id: "a", name: "f", arguments: "{}" };
  const output = { type: "function_call_output", call_id: "a", output: "" };
  const reasoning = { type: "reasoning", id: "r", summary: [] };

  test("an output may come late, an async call may stay open, and a reference may be a call", () => {
    for (const wire of [
      [call, user, output],
      [{ ...call, async: true }, user],
      [{ id: "fc_1" }, output],
    ]) {
      expect(repaired(openaiResponses, wire)).toEqual(wire);
    }
  });

  test("F4: reasoning that led nowhere goes", () => {
    const wire = [user, reasoning, reasoning, user, reasoning, answer];
    expect(repaired(openaiResponses, wire, "lone-reasoning@1", "lone-reasoning@2")).toEqual(
      wire.toSpliced(1, 2),
    );
  });

  test("a missing output is of its call's kind", () => {
    const patch = { type: "apply_patch_call", call_id: "p", operation: {} };
    expect(repaired(openaiResponses, [patch, user], "unanswered-call@0")[1]).toEqual({
      type: "apply_patch_call_output",
      call_id: "p",
      status: "failed",
      output: NO_RESULT,
    });
  });
});

describe("anthropic", () => {
  const text = (text, fields = {}) => ({ type: "text", text, ...fields });
  const call = {
    role: "assistant",
    content: [{ type: "tool_use", id: "a", name: "f", input: {} }],
  };
  const result = { type: "tool_result", tool_use_id: "a", content: "ok" };
  const turn = (...content) => ({ role: "user", content });

  test("results go ahead of text", () => {
    expect(
      repaired(anthropic, [user, call, turn(text("hi"), result)], "result-after-text@2")[2],
    ).toEqual(turn(result, text("hi")));
  });

  test("blank text and empty messages go, inside results too", () => {
    const wire = [
      { role: "user", content: " " },
      turn(text(""), text("hi")),
      call,
      turn({ ...result, content: [text("\n")] }),
      turn(),
    ];
    expect(
      repaired(anthropic, wire, "blank-text@0", "blank-text@1", "blank-text@3", "empty-message@4"),
    ).toEqual([turn(text("hi")), call, turn({ ...result, content: [] })]);
  });

  test("the newest four cache marks stay", () => {
    const marked = turn(text("hi", { cache_control: { type: "ephemeral" } }));
    const messages = repaired(anthropic, Array(5).fill(marked), "too-many-cache-marks@0");
    expect(messages[0]).toEqual(turn(text("hi")));
    expect(messages.filter((message) => message === marked)).toHaveLength(4);
  });

  test("a conversation may open and end with the assistant", () => {
    expect(anthropic.check([answer, user, user, answer])).toEqual([]);
  });
});

describe("gemini", () => {
  const ask = { role: "user", parts: [{ text: "go" }] };
  const calls = (...names) => ({
    role: "model",
    parts: names.map((name) => ({ functionCall: { name } })),
  });
  const part = (name, response) => ({ functionResponse: { name, response } });
  const turn = (...parts) => ({ role: "user", parts });

  test("a round's responses are gathered in one turn, and no id is made up", () => {
    const [first, second] = [part("f", { n: 1 }), part("f", { n: 2 })];
    const wire = [ask, calls("f", "f", "g"), turn(first), turn(second), ask];
    expect(repaired(gemini, wire, "unanswered-call@1", "displaced-result@3")).toStrictEqual([
      ask,
      calls("f", "f", "g"),
      turn(first, second, part("g", { error: NO_RESULT })),
      ask,
    ]);
  });

  test("a call turn has the user's turn before it and its responses straight after it", () => {
    const said = { role: "model", parts: [{ text: "so" }] };
    const filler = turn({ text: expect.stringMatching(/^\[windrow:/) });
    const response = turn(part("f", {}));
    const wire = [ask, said, calls("f"), said, response];
    expect(repaired(gemini, wire, "call-without-user@2", "displaced-result@4")).toEqual([
      ask,
      said,
      filler,
      calls("f"),
      response,
      said,
    ]);
    expect(gemini.check([ask, ask, said, said])).toEqual([]);
  });

  test("an opening call gets a user turn before it", () => {
    expect(repaired(gemini, [calls("f")], "call-without-user@0")).toEqual([
      turn({ text: expect.stringMatching(/^\[windrow:/) }),
      calls("f"),
    ]);
  });
});

test("ai-sdk: a call that awaits approval is left waiting, and an answer to no request goes", () => {
  const asks = {
    role: "assistant",
    content: [
      { type: "tool-call", toolCallId: "a", toolName: "f", input: {} },
      { type: "tool-approval-request", approvalId: "p", toolCallId: "a" },
    ],
  };
  const stray = {
    role: "tool",
    content: [{ type: "tool-approval-response", approvalId: "x", approved: true }],
  };
  expect(repaired(aiSdk, [user, asks, stray], "orphan-approval@2")).toEqual([user, asks]);
});

describe("a user's own format", () => {
  const lines = {
    name: "lines",
    read({ line }) {
      const [kind, id] = line.split(" ");
      if (kind === "call")
        return { role: "assistant", parts: [{ type: "tool-call", id, name: "f", input: "" }] };
      if (kind === "result")
        return { role: "tool", parts: [{ type: "tool-result", id, output: "" }] };
      return { role: "user", parts: [{ type: "text", text: line }] };
    },
    write: (messages) =>
      messages.flatMap(({ parts }) =>
        parts.map((p) => ({ line: p.text ?? `${p.type.slice(5)} ${p.id}` })),
      ),
    check: (messages) => checkPairing(messages.map(lines.read)),
  };
  const of = (...all) => all.map((line) => ({ line }));

  test("is repaired like the others", () => {
    expect(
      repaired(lines, of("result x", "call a", "hi"), "orphan-result@0", "unanswered-call@1"),
    ).toEqual(of("call a", "result a", "hi"));
  });

  test("loses the message at fault where no repair is known", () => {
    const check = (all) =>
      all.flatMap(({ line }, index) =>
        line === "bad" ? [{ code: "bad", index, detail: "" }] : [],
      );
    expect(repaired({ ...lines, check }, of("hi", "bad"), "bad@1")).toEqual(of("hi"));
  });

  test("gets an error, and no endless loop, from a check that nothing satisfies", () => {
    const check = () => [{ code: "never", index: 0, detail: "" }];
    expect(() => repairSequence({ ...lines, check }, of("hi"))).toThrow(/no repair mends: never/);
  });

  test("is edited through its replace", () => {
    const format = {
      ...windrow,
      replace: (message, edited) => ({ ...edited, seq: message.seq + 1 }),
    };
    const text = { type: "text", text: "hi" };
    const wire = [
      { role: "user", parts: [{ type: "tool-result", id: "x", output: "" }, text], seq: 1 },
    ];
    expect(repaired(format, wire, "orphan-result@0")).toEqual([
      { role: "user", parts: [text], seq: 2 },
    ]);
  });
});
