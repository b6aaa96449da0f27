import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the README's worker and client finish a turn", async () => {
  const cwd = new URL("..", import.meta.url);
  const blocks = readFileSync(new URL("README.md", cwd), "utf8").split("```ts server\n").slice(1);
  expect(blocks).toHaveLength(1);
  const running = promisify(execFile)(process.execPath, ["--input-type=module"], { cwd });
  running.child.stdin.end(blocks[0].split("```")[0]);
  const { stdout } = await running;
  expect(stdout).toContain("0 user\n1 reply\n2 end\n{ reason: 'stop', text: 'Hello.' }");
});
