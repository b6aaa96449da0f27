import { execFileSync } from "node:child_process";
import ts from "typescript";
import { expect, test } from "vitest";
import { tokenizerFile } from "../../../../packages/tokens/scripts/vocabularies.js";
import { examplesIn } from "../../../../scripts/readme-examples.js";

test("the manual's local model gets a request that fits, by Qwen 3's own count", () => {
  const [{ code }] = examplesIn("../../docs/local-models.md");
  const program = `${code.replace('"tokenizer.json"', JSON.stringify(tokenizerFile("qwen")))}
    for (const list of [history, request.messages]) {
      console.log(list.reduce((sum, { content }) => sum + tokenizer.countTokens(content), 0));
    }`;
  const input = ts.transpile(program, { target: "esnext", module: "esnext" });
  const output = execFileSync(process.execPath, ["--input-type=module"], { input });
  const [before, after] = String(output).trim().split("\n").slice(-2).map(Number);
  expect(before).toBeGreaterThan(4096);
  expect(after).toBeGreaterThan(0);
  expect(after).toBeLessThanOrEqual(3072);
});
