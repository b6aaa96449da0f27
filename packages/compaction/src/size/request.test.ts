import { deflateSync } from "node:zlib";
import { anthropic, openaiChat, openaiResponses } from "@windrow/messages";
import { countRequest as judged } from "@windrow/strict-server";
import { expect, test } from "vitest";
import { countRequest } from "../index.js";
import { count, filler, times } from "../test-support/build.js";

const user = (content) => ({ role: "user", content });
const reply = (...content) => ({ role: "assistant", content });
const claudeTokens = (messages, tools) =>
  countRequest(messages, { format: anthropic, count, tools });

/** Ours is never under the strict server's count, and over it by little more than the tool prompt. */
function expectClose(messages, tools) {
  const theirs = judged("anthropic", { model: "claude-opus-5-5", messages, tools });
  expect(claudeTokens(messages, tools)).toBeGreaterThanOrEqual(theirs);
  expect(claudeTokens(messages, tools)).toBeLessThan(theirs + 500);
}

test("a deferred tool counts once a search has loaded it", () => {
  const tool = (at) => ({
    name: `op${at}`,
    description: filler(600),
    input_schema: {},
    defer_loading: true,
  });
  const tools = [{ name: "find", input_schema: {} }, ...times(50, tool)];
  expectClose([user("Hello")], tools);
  const found = [{ type: "tool_reference", tool_name: "op7" }];
  const search = [
    reply({ type: "tool_use", id: "s", name: "find", input: {} }),
    user([{ type: "tool_result", tool_use_id: "s", content: found }]),
  ];
  expectClose([user("Hello"), ...search], tools);
});

test("OpenAI shows a deferred tool's name and description, but not its schema", () => {
  const tool = {
    type: "function",
    name: "op",
    description: filler(100),
    parameters: { description: filler(1000) },
  };
  const tokens = (defer_loading) =>
    countRequest([], { format: openaiResponses, count, tools: [{ ...tool, defer_loading }] });
  expect(tokens(true)).toBeGreaterThan(100);
  expect(tokens(true)).toBeLessThan(200);
  expect(tokens(false)).toBeGreaterThan(1100);
});

test("turns before Anthropic's compaction cost nothing, unless it failed", () => {
  const around = (content) => [
    user(filler(2000)),
    reply({ type: "compaction", content }),
    user("Go on."),
  ];
  expectClose(around("The rows were read."));
  expect(claudeTokens(around(null))).toBeGreaterThan(2000);
});

test("a result for a script costs nothing", () => {
  const caller = { type: "code_execution_20260120", tool_id: "srv" };
  expectClose([
    user("Add them up."),
    reply(
      { type: "server_tool_use", id: "srv", name: "code_execution", input: {} },
      { type: "tool_use", id: "q", name: "query", input: {}, caller },
    ),
    user([{ type: "tool_result", tool_use_id: "q", content: filler(5000) }]),
  ]);
});

test("a PDF counts by its pages, also where they are packed", () => {
  const pages = "<< /Type /Page /Parent 2 0 R >>\n".repeat(60);
  const tokens = (...pieces) => {
    const data = Buffer.concat(
      ["%PDF-1.5\n<</Type/Pages>>", ...pieces].map((it) => Buffer.from(it)),
    ).toString("base64");
    return claudeTokens([
      user([{ type: "document", source: { type: "base64", media_type: "application/pdf", data } }]),
    ]);
  };
  const packed = (bytes) => ["<</Type/ObjStm/Filter/FlateDecode>>stream\r\n", bytes, "\nendstream"];
  expect(tokens(pages)).toBeGreaterThan(90_000);
  expect(tokens(...packed(deflateSync(pages)))).toBe(tokens(pages));
  expect(tokens(...packed("encrypted"))).toBeLessThan(2000);
});

test("an image counts by the detail that was asked for", () => {
  const png = Buffer.alloc(48);
  png.write("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1");
  png.writeUInt32BE(2048, 16);
  png.writeUInt32BE(2048, 20);
  const url = `data:image/png;base64,${png.toString("base64")}`;
  const tokens = (part, format) =>
    countRequest([user([part])], { format }) - countRequest([user([])], { format });
  for (const [detail, expected] of Object.entries({ low: 308, high: 3000, auto: 4916 })) {
    expect(tokens({ type: "image_url", image_url: { url, detail } }, openaiChat)).toBe(expected);
    expect(tokens({ type: "input_image", image_url: url, detail }, openaiResponses)).toBe(expected);
  }
});
