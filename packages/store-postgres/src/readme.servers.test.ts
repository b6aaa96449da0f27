import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const cwd = new URL("..", import.meta.url);
const readme = readFileSync(new URL("README.md", cwd), "utf8");
const [chat, copy, ...others] = readme.match(/(?<=^```ts server\n).*?(?=^```$)/gms);
const run = (code) =>
  promisify(execFile)(process.execPath, ["--input-type=module", "-e", code], { cwd });

test("the README's examples run", async () => {
  expect((await run(chat)).stdout).toMatch(/^Hello\.\n.*ticket-1182/);
  await Promise.all([copy, ...others].map(run));
});
