import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { LogError, parseLog, readLog } from "./index.js";

const folder = new URL("../../fixtures/logs/", import.meta.url);
const fixtures = readdirSync(folder);
const fixture = (name) => readFileSync(new URL(name, folder), "utf8");
const lines = (values) => values.map((value) => JSON.stringify(value)).join("\n");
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
    [
      "invalid-json",
      `${lines([hello])}\n\n{"role":\n${lines([hello])}`,
      "line 3: invalid JSON: it is cut off",
    ],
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

  it.each(fixtures)("reads %s the same with a BOM, CRLF and blank lines", (name) => {
    const text = fixture(name);
    expect(parseLog(`\uFEFF\n${text.replaceAll("\n", "\r\n \r\n")}`)).toEqual(parseLog(text));
    expect(parseLog(text.replaceAll("\n", "\r"))).toEqual(parseLog(text));
  });

  it("throws nothing but a LogError, whichever value of a log is wrong", () => {
    const wrong = fc.constantFrom(null, 7, "x", true, [], {}, [null], [[]], { toString: 1 });
    const property = fc.property(
      fc.constantFrom(...fixtures),
      fc.nat(),
      wrong,
      (name, n, value) => {
        const text = fixture(name);
        const records = (name.endsWith("l") ? text.trim().split("\n") : [text]).map((json) =>
          JSON.parse(json),
        );
        const slots = [];
        JSON.stringify(records, function (key, held) {
          slots.push([this, key]);
          return held;
        });
        const [holder, key] = slots[n % slots.length];
        holder[key] = value;
        try {
          parseLog(lines(records));
        } catch (error) {
          if (!(error instanceof LogError)) throw error;
        }
      },
    );
    fc.assert(property, { numRuns: 1500 });
  });
});
