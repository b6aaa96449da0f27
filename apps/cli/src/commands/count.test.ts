import { expect, it } from "vitest";
import { SAMPLE, scratch, windrow } from "../test-support/run.js";

it("counts text and transcripts, as compact counts them", async () => {
  const cwd = scratch({ "a.txt": "hello world", "empty.txt": "", "data.json": '{"a":1}' });
  const { stdout } = await windrow(["count", "--json", "a.txt", "empty.txt", "data.json", SAMPLE], {
    cwd,
  });
  const { stderr } = await windrow(["compact", SAMPLE, "--max-tokens", "1m", "--json"]);
  const { tokensBefore } = JSON.parse(stderr);
  expect(JSON.parse(stdout)).toMatchObject({
    encoding: "o200k",
    tokens: 7 + tokensBefore,
    files: [
      { file: "a.txt", kind: "text", tokens: 2 },
      { kind: "text", tokens: 0 },
      { kind: "text", tokens: 5 },
      { kind: "openai-chat", tokens: tokensBefore, messages: 44 },
    ],
  });
});

it("counts the other files when one is bad, and exits 1", async () => {
  const cwd = scratch({ "a.txt": "hello world", "broken.json": '[{"role":"user",\n"content"}]' });
  const { status, stdout, stderr } = await windrow(["count", "broken.json", "a.txt", "-"], {
    cwd,
    input: "hi",
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^error: broken.json, line 2: invalid JSON.*--text.*\n$/);
  expect(stdout.split("\n").map((line) => line.trim())).toEqual([
    "o200k tokens  file",
    "2  a.txt (text)",
    "1  standard input (text)",
    "3  total",
    "",
  ]);
});

it("counts a transcript as text when told to", async () => {
  const { stdout } = await windrow(["count", "--text", "--json", SAMPLE]);
  expect(JSON.parse(stdout).files[0].kind).toBe("text");
});

it("counts the conversation that it is told to, in a file of several", async () => {
  const chat = (length) => ({ messages: Array(length).fill({ role: "user", content: "Hello" }) });
  const call = ["count", "-", "--conversation", "2"];
  expect((await windrow(call, { input: [chat(1), chat(3)] })).stdout).toContain("3 messages");
});
