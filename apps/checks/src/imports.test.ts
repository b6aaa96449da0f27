import { ESLint } from "eslint";
import tseslint from "typescript-eslint";
import { expect, test } from "vitest";
import { root } from "../../../scripts/workspace.js";
import { scratchFolder, writeFiles } from "./support.js";

const scratch = scratchFolder();
const ruleFilter = ({ ruleId }) => /^(no-restricted-|regexp|windrow)/.test(ruleId);
const eslint = new ESLint({
  cwd: root,
  // These files are not on disk, so they have no types.
  overrideConfig: tseslint.configs.disableTypeChecked,
  ruleFilter,
});

async function complaints(file, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath: `${root}/packages/${file}` });
  return messages.map(({ message }) => message).join("\n");
}

test.each([
  ["tokens/src/a.ts", 'import "@windrow/messages";', "may import no other Windrow package"],
  ["messages/src/a/b.ts", 'import type { A } from "@windrow/tokens";', "may import no other"],
  ["compaction/src/a.ts", 'export * from "@windrow/model-adapters/testing";', "messages, tokens"],
  ["compaction/src/a.ts", 'await import("@windrow/agent-runtime");', "messages, tokens"],
  ["compaction/src/a.ts", 'import "@windrow/tokens-extra";', "messages, tokens"],
  ["compaction/src/a.ts", 'import "../../tokens/src/index.js";', "by its name"],
  ["compaction/src/a.ts", 'import { z } from "zod/mini";', "bundles all of zod"],
  ["not-in-the-table/src/a.ts", 'import "@windrow/tokens";', "may import no other"],
])("%s may not say %s", async (file, code, reason) => {
  expect(await complaints(file, code)).toContain(reason);
});

test.each([
  ["compaction/src/a.ts", 'import "@windrow/tokens/o200k";'],
  ["compaction/src/a.ts", 'await import("@windrow/messages");'],
  ["tokens/src/a.test.ts", 'import "@windrow/strict-server";'],
])("%s may say %s", async (file, code) => {
  expect(await complaints(file, code)).toBe("");
});

test.each([
  ["/(a+)+$/", "exponential"],
  ["/\\s+$/", "quadratic"],
])("the source may not hold the pattern %s", async (pattern, reason) => {
  expect(await complaints("tokens/src/a.ts", `export const a = ${pattern};`)).toContain(reason);
});

test("a circle is refused, even of types alone", async () => {
  const folder = writeFiles(scratch, {
    "a.ts": 'import type { B } from "./b.js";',
    "b.ts": 'export type { C as B } from "./c.js";',
    "c.ts": 'import type { A } from "./a.js";',
    "d.ts": 'import "./a.js";',
  });
  const linter = new ESLint({
    cwd: folder,
    overrideConfigFile: `${root}/eslint.config.js`,
    ruleFilter,
  });
  const [a, d] = await linter.lintFiles(["a.ts", "d.ts"]);
  expect(a.messages).toMatchObject([{ message: "Import circle: a.ts → b.ts → c.ts → a.ts" }]);
  expect(d.messages).toEqual([]);
});
