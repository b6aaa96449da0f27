import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, windrow } from "../test-support/run.js";
import { step, steps, user } from "../test-support/steps.js";

test("it reports kinds, tools, the largest messages and problems, as plain text", async () => {
  const input = [
    user("Go."),
    { role: "tool", tool_call_id: "nobody", content: "stray" },
    ...steps(12),
    ...step("big", "sh\u001b[2J", {}, `\u001b[31mred ${"and more ".repeat(900)}`),
  ];
  const { status, stdout, stderr } = await windrow(["inspect", "-", "--max-tokens", "2k"], {
    input,
  });
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/By kind\n {2}Tool results +[\d,]+ +9\d%/);
  expect(stdout).toMatch(/read_file .* 12 calls/);
  expect(stdout).toMatch(
    /Largest messages\n {2}sh\\u001b\[2J result .* #27 .*\n(.* #\d+ .*\n){9}\n/,
  );
  expect(stdout).toMatch(/1 sequence problem.*\n {2}#1 orphan-result/);
  expect(stdout).toMatch(/Replayed at 2,000 tokens\n {2}\d+ compactions in 14 requests/);
  expect(stdout).not.toContain("\u001b");
});

test("a limit that cannot be met names the message, and no page replaces the input", async () => {
  const text = JSON.stringify([{ role: "system", content: "rule ".repeat(500) }, user("Hello.")]);
  const cwd = scratch({ "chat.json": text });
  const [small, same] = await Promise.all([
    windrow(["inspect", "chat.json", "--max-tokens", "100"], { cwd }),
    windrow(["inspect", "chat.json", "--html", "./chat.json"], { cwd }),
  ]);
  expect(small.status).toBe(1);
  expect(small.stderr).toMatch(/^error: chat\.json: at message 1: .*system.*\n$/);
  expect(same.status).toBe(2);
  expect(readFileSync(join(cwd, "chat.json"), "utf8")).toBe(text);
});
