import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { LOG_KINDS, LogError, parseLog, readLog, stringifyJson } from "./index.js";
import { damagedValues, readsOrRefuses } from "./test-support/damage.js";
import { fixture, FIXTURES, lines, values } from "./test-support/fixtures.js";

const hello = { role: "user", content: "Hello" };

function errorOf(text, options) {
  try {
    parseLog(text, { name: "chat.json", ...options });
  } catch (error) {
    expect(error).toBeInstanceOf(LogError);
    return error;
  }
  throw new Error("It was read.");
}

describe("an API's own messages", () => {
  const reply = (part) => [hello, { role: "assistant", content: [part] }];

  it.each([
    ["openai-chat", [hello]],
    ["openai-chat", reply({ type: "text", text: "Hi" })],
    ["anthropic", reply({ type: "tool_use", id: "a", name: "ls", input: {} })],
    ["ai-sdk", reply({ type: "tool-call", toolCallId: "a", toolName: "ls", input: {} })],
    [
      "openai-responses",
      [hello, { type: "function_call", call_id: "a", name: "ls", arguments: "{}" }],
    ],
    ["bedrock", [{ role: "user", content: [{ text: "Hello" }] }]],
    [
      "ollama",
      [
        { role: "assistant", tool_calls: [{ id: "a", function: { name: "ls", arguments: {} } }] },
        { role: "tool", tool_call_id: "a", content: "one" },
        { role: "tool", tool_call_id: "a", content: "two" },
      ],
    ],
    ["ollama", [hello, { role: "assistant", content: "Hi", thinking: "A greeting." }]],
    ["gemini", [{ role: "user", parts: [{ text: "Hello" }] }]],
    ["windrow", [{ role: "user", parts: [{ type: "text", text: "Hello" }] }]],
  ])("detects %s in an array, in lines and in a body", (kind, messages) => {
    for (const text of [
      JSON.stringify(messages, null, 2),
      lines(messages),
      lines([{ messages }]),
    ]) {
      const log = parseLog(text);
      expect([log.kind, log.messages, log.warnings]).toEqual([kind, messages, []]);
    }
  });

  it.each([
    ["anthropic", { system: "Be brief.", messages: [hello] }],
    ["openai-responses", { instructions: "Be brief.", input: [hello] }],
    ["gemini", { systemInstruction: "Be brief.", contents: [{ parts: [{ text: "Hello" }] }] }],
    [
      "gemini",
      { config: { systemInstruction: "Be brief." }, contents: [{ parts: [{ text: "Hello" }] }] },
    ],
  ])("finds the system prompt and tools of a request to %s", (kind, fields) => {
    const body = { model: "m", tools: [{ name: "ls" }], ...fields };
    const log = parseLog(JSON.stringify(body));
    expect(log).toMatchObject({ kind, body, system: "Be brief.", tools: body.tools });
    expect(Object.values(log.body)).toContain(log.messages);
  });

  it("lets the caller name the kind", () => {
    expect(parseLog(lines([hello]), { kind: "anthropic" }).format.name).toBe("anthropic");
  });

  it("carries an unknown part, and says so", () => {
    const messages = [{ role: "user", content: [{ type: "hologram" }] }];
    const log = parseLog(JSON.stringify(messages));
    expect(log.messages).toEqual(messages);
    expect(log.warnings).toEqual([expect.stringContaining('"hologram" (1)')]);
  });
});

describe("bad input", () => {
  const pretty = JSON.stringify([hello, hello, hello], null, 2);

  it.each([
    ["empty", " \n", "chat.json: the file is empty"],
    ["empty", '{"messages":[]}', "holds no messages"],
    ["not-a-transcript", "# Notes", "expected JSON"],
    ["not-a-transcript", '[{"name":"root","role":"admin"}]', "not a transcript"],
    ["not-a-transcript", '{"name":"app"}', "not a transcript"],
    ["not-a-transcript", '{\n// a comment\n"strict":true}', "line 2: not a transcript"],
    ["invalid-json", `${lines([hello])}\nnonsense`, "line 2: invalid JSON: unexpected token"],
    ["invalid-json", `{"role":x}\n${lines([hello])}`, "line 1: invalid JSON: unexpected token 'x'"],
    [
      "invalid-json",
      pretty.replace(/}\n]/, "},\n]"),
      "line 14: invalid JSON: unexpected token ']'",
    ],
    ["invalid-json", pretty.replace("},", "}"), "line 6: invalid JSON: expected ','"],
    ["invalid-json", pretty.slice(0, -10), "line 12: invalid JSON: it is cut off"],
    ["invalid-record", JSON.stringify([hello, { role: "wizard" }]), "message at index 1: "],
    ["invalid-record", lines([hello, hello, null]), "line 3: "],
    [
      "invalid-record",
      lines([{ type: "user", message: hello }, { type: "user" }]),
      "line 2: message: expected object",
    ],
    [
      "several-conversations",
      lines([{ messages: [hello] }, { messages: [hello] }]),
      "holds 2 conversations",
    ],
    ["too-deep", `${lines([hello])}\n${"[".repeat(257)}`, "line 2: JSON nested deeper than 256"],
  ])("%s: %j", (code, text, message) => {
    expect(errorOf(text)).toMatchObject({
      code,
      file: "chat.json",
      message: expect.stringContaining(message),
    });
  });

  it.each([
    ["claude-code.jsonl", '"text":"Done."', 17],
    ["codex.jsonl", '"text":"Done."', 11],
    ["gemini-cli.jsonl", '"text":"Fix the menu"', 2],
  ])("names the line of %s from which a bad message came", (name, field, line) => {
    const error = errorOf(fixture(name).replace(field, '"text":7'));
    expect(error).toMatchObject({ code: "invalid-record", line });
  });

  it("takes no bracket inside a string for nesting", () => {
    const message = { role: "user", content: `\\"${"[".repeat(1000)}\\` };
    expect(parseLog(lines([message, message])).messages).toEqual([message, message]);
  });

  it("reads up to a half-written last line, wherever the cut falls", async () => {
    const start = `${lines([hello])}\n`;
    const bytes = Buffer.from(
      start + lines([{ role: "user", content: 'é🌾"\u0001', n: [-1.5e-7, true, null] }]),
    );
    for (let end = start.length + 1; end < bytes.length; end++) {
      expect(await readLog(Readable.from([bytes.subarray(0, end)]))).toMatchObject({
        messages: [hello],
        warnings: ["Line 2 is half written, so the log was read up to there."],
      });
    }
  });

  it("refuses a file that is too large, missing, a folder or not UTF-8", async () => {
    const scratch = mkdtempSync(join(tmpdir(), "windrow-"));
    onTestFinished(() => rmSync(scratch, { recursive: true }));
    const path = join(scratch, "log");
    await expect(readLog(path)).rejects.toThrow(`${path}: no such file or directory`);
    await expect(readLog(scratch)).rejects.toThrow("a folder, not a file");
    writeFileSync(path, `\uFEFF${lines([hello])}`, "utf16le");
    await expect(readLog(path)).rejects.toMatchObject({ code: "not-utf8" });
    truncateSync(path, 256 * 2 ** 20 + 1);
    await expect(readLog(path)).rejects.toMatchObject({ code: "too-large" });
  });

  it("stops reading an endless stream", async () => {
    const chunk = Buffer.alloc(2 ** 24);
    const endless = async function* () {
      for (;;) yield chunk;
    };
    await expect(readLog(endless())).rejects.toMatchObject({ code: "too-large" });
  });

  it.each(FIXTURES)("reads %s the same with a BOM, CRLF and blank lines", (name) => {
    const text = fixture(name);
    expect(parseLog(`\uFEFF\n${text.replaceAll("\n", "\r\n \r\n")}`)).toEqual(parseLog(text));
    expect(parseLog(text.replaceAll("\n", "\r"))).toEqual(parseLog(text));
  });

  it.each(FIXTURES)(
    "reads %s the same with its keys in another order, and as jq prints it",
    (name) => {
      const reversed = (_, value) =>
        value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
      const text = values(name).map((value) => JSON.stringify(value, reversed, 2));
      expect(parseLog(text.join("\n"))).toEqual(parseLog(fixture(name)));
    },
  );

  it("throws nothing but a LogError, whichever value of a log is wrong", () => {
    fc.assert(fc.property(damagedValues(1), readsOrRefuses), { numRuns: 1500 });
  });

  it("is known by an error of another copy of the package", () => {
    expect(LogError.isInstance({ [Symbol.for("windrow.LogError")]: true })).toBe(true);
    expect([errorOf(""), new Error("x"), null].map(LogError.isInstance)).toEqual([
      true,
      false,
      false,
    ]);
  });
});

describe("a format that is not known", () => {
  const call = { id: "a", name: "ls" };

  it.each([
    [
      "parts of another spelling",
      [{ kind: "request", parts: [{ part_kind: "user-prompt", content: "Hi" }] }],
    ],
    [
      "typed parts of another spelling",
      [{ role: "assistant", parts: [{ type: "tool-use", ...call }] }],
    ],
    [
      "calls among the content",
      [hello, { role: "assistant", content: [{ type: "toolRequest", ...call }] }],
    ],
    ["calls in a field", [hello, { role: "assistant", content: "", toolCalls: [call] }]],
    [
      "other roles",
      [
        { role: "USER", content: "Hi" },
        { role: "CHATBOT", content: "Hello" },
      ],
    ],
    [
      "Claude Code's envelope",
      [{ type: "user", message: { role: "user", parts: [{ text: "Hi" }] } }],
    ],
    [
      "pi's envelope",
      [{ type: "message", message: { role: "assistant", content: [{ type: "call" }] } }],
    ],
    ["many lists of other things", [{ items: [{ sku: 1 }] }, { items: [{ sku: 2 }] }]],
  ])("is refused with the list of those that are: %s", (_, records) => {
    expect(errorOf(lines(records))).toMatchObject({
      code: "not-a-transcript",
      message: expect.stringContaining(
        `format that Windrow knows. It reads ${LOG_KINDS.join(", ")}`,
      ),
    });
  });
});

describe("a file of several conversations", () => {
  const chats = ["Menu", "Footer", "Footnotes"].map((title) => ({
    title,
    messages: [{ role: "user", content: title }],
  }));

  it.each([lines(chats), lines([chats]), lines([{ conversations: chats }])])(
    "gives the chosen one",
    (text) => {
      for (const conversation of [2, "FOOTER"]) {
        expect(parseLog(text, { conversation }).messages).toEqual(chats[1].messages);
      }
      expect(errorOf(text).message).toMatch(/holds 3 conversations.*1 is "Menu", 2 is "Footer"/);
      expect(errorOf(text, { conversation: "foot" }).message).toMatch(
        /2 match.*\(2 is "Footer", 3 is/,
      );
      expect(errorOf(text, { conversation: 4 }).message).toContain("none match 4");
    },
  );
});

describe("a damaged log", () => {
  const said = (content) => ({ role: "user", content });
  const [first, last] = [lines([said("One")]), lines([said('Three {"a\\":1}')])];
  const middle = Buffer.from(lines([{ ...said('é🌾"{'), extra: { n: [-1.5e-7, { a: null }] } }]));

  it.each([
    ["on the next line", "\n"],
    ["on the same line", ""],
    ["after NUL bytes", "\0\0\0"],
  ])(
    "loses only the cut record, wherever the cut falls, if the agent goes on %s",
    async (_, gap) => {
      for (let end = 1; end < middle.length; end++) {
        const cut = middle.subarray(0, end);
        const log = await readLog(
          Readable.from([`${first}\n`, cut, `${gap}${last}\n`].map((x) => Buffer.from(x))),
        );
        expect(log.warnings, cut.toString()).toEqual([
          "Line 2 is half written, so that record was skipped.",
        ]);
        expect(log.messages, cut.toString()).toEqual([JSON.parse(first), JSON.parse(last)]);
      }
    },
  );

  it("skips a cut first line, and names every cut line", () => {
    expect(parseLog(['{"role":"us', first, "", '{"ro', last].join("\r\n"))).toMatchObject({
      messages: { length: 2 },
      warnings: ["Lines 1, 4 are half written, so those records were skipped."],
    });
  });

  it.each([`${first}\n${last}\n`, `[\n${first},\n${last}\n]`])(
    "skips NUL bytes at the end",
    (text) => {
      expect(parseLog(text + "\0".repeat(300))).toMatchObject({
        messages: { length: 2 },
        warnings: ["The file ends in NUL bytes, which were skipped."],
      });
    },
  );
});

describe("long integers", () => {
  const input =
    '{"ids":[1234567890123456789,-1234567890123456790,"1234567890123456789"],"n":0.12345678901234568}';
  const reply = `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"get","input":${input}}]}`;

  it("are written back as they were", () => {
    expect(stringifyJson(parseLog(`[${reply}]`).messages)).toBe(`[${reply}]`);
  });

  it("keep their digits in the text of a call", () => {
    const { format, messages } = parseLog(reply);
    expect(format.read(messages[0]).parts[0].input).toMatch(/456789\D+1234567890123456790/);
    const stored = `{"type":"ai","content":"","tool_calls":[{"id":"a","name":"get","args":${input}}]}`;
    expect(parseLog(stored).messages[0].tool_calls[0].function.arguments).toBe(input);
  });
});
