import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { version } from "../package.json";
import { BIN, SAMPLE, scratch, windrow } from "./test-support/run.js";

it("prints its version", async () => {
  expect(await windrow(["--version"])).toEqual({ status: 0, stdout: `${version}\n`, stderr: "" });
});

it("gives an example in the help that works as printed", async () => {
  const { stdout } = await windrow(["--help"]);
  const [, file, options] = /windrow compact "(.+)" (.+)/.exec(stdout);
  const result = await windrow(["compact", file, ...options.split(" ")], { cwd: scratch() });
  expect(result).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("Wrote smaller.json"),
  });
});

it.each([
  [[], "Usage: windrow"],
  [["compcat"], "Did you mean compact?"],
  [["compact", SAMPLE], "--max-tokens 32k"],
  [["compact", SAMPLE, "--max-tokens", "lots"], "whole number"],
  [["compact", SAMPLE, "--max-tokens", "4k", "--to", "claude"], "openai-chat, openai-responses"],
  [["compact", SAMPLE, "--recap", "--from", "notepad"], "claude-code, codex"],
  [["compact", SAMPLE, "--recap", "--to", "gemini"], "cannot be used with"],
  [["count", "-", "-"], "only once"],
])("exits 2 for the wrong call %j", async (args, message) => {
  expect(await windrow(args)).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

it("ends quietly when its reader closes the pipe", async () => {
  const child = spawn(process.execPath, [BIN, "compact", SAMPLE, "--max-tokens", "1m"]);
  child.stdout.destroy();
  const [[status], stderr] = await Promise.all([once(child, "close"), text(child.stderr)]);
  expect(status).toBe(0);
  expect(stderr).not.toContain("EPIPE");
});

it("writes no escape sequence to a pipe, not even one from a file", async () => {
  const input = [
    { role: "user", content: [{ type: "\u009b2J\u202e" }, { type: "text", text: "\u001b[2J" }] },
  ];
  const cwd = scratch({ "\u001b[2J.json": JSON.stringify(input) });
  const env = { ...process.env, FORCE_COLOR: "1", NO_COLOR: undefined };
  const { stdout, stderr } = await windrow(["compact", "\u001b[2J.json", "--max-tokens", "1k"], {
    cwd,
    env,
  });
  expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  expect(stderr).toContain("\\u001b[2J.json");
  expect(JSON.parse(stdout)).toEqual(input);
});
