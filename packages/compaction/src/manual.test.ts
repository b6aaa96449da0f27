import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compact } from "./index.js";
import { assistant, count, step, times, user } from "./test-support/build.js";

test("the manual's first example shows what compaction really gives", async () => {
  const passed = times(400, () => "✓ passed").join("\n");
  const source = "export function total(items) {\n  return Math.floor(sum(items));\n}";
  const finding = { type: "text", text: "The total is rounded down, so it can be a cent short." };
  const { recap, messages } = await compact(
    [
      user("Invoice totals are sometimes wrong. Fix that, and never push to main."),
      ...step(
        "bash",
        { command: "npm test" },
        `${passed}\nError: expected 1000, got 999\nExit code: 1`,
      ),
      ...step("read_file", { path: "total.js" }, source),
      ...step("edit", { path: "total.js", old_string: "floor", new_string: "round" }, "Saved.", {
        before: [finding],
      }),
      ...step("bash", { command: "git push" }, "The user rejected this command."),
      ...step("bash", { command: "npm test" }, `${passed}\n401 tests passed\nExit code: 0`),
      assistant("The totals are right now. I have not pushed anything."),
      user("Good. Now add a test for refunds."),
    ],
    { maxTokens: 600, count },
  );
  expect(readFileSync(new URL("../../../docs/compaction.md", import.meta.url), "utf8")).toContain(
    `\n${recap}\n`,
  );
  expect(messages).toHaveLength(7);
});
