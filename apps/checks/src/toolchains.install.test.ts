// The table "CommonJS, TypeScript and Jest" of docs/install.md.
import { createRequire } from "node:module";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { packageNamed, root, withSiblings } from "../../../scripts/workspace.js";
import { emptyProject, run, scratchFolder, writeFiles } from "./support.js";
import { tarballOf } from "./tarball-of.js";

vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

const project = emptyProject(join(scratchFolder(), "project"));
const IMPORTS = `import { compact } from "@windrow/compaction";
  import { countTokens } from "@windrow/tokens/o200k";`;
const REQUIRES = `const { compact } = require("@windrow/compaction");
  const { countTokens } = require("@windrow/tokens/o200k");`;
const TEST = `test("compacts", async () => {
  const history = [{ role: "user", parts: [{ type: "text", text: "word ".repeat(9000) }] }];
  const { receipt } = await compact(history, { maxTokens: 2000, count: countTokens });
  expect(receipt.tokensAfter).toBeLessThan(2001);
});`;

beforeAll(async () => {
  await run(project, [
    "npm",
    "install",
    ...withSiblings([packageNamed("compaction")]).map(tarballOf),
  ]);
  writeFiles(project, {
    "use.ts": `${IMPORTS} export const used = [compact, countTokens];`,
    "module.test.mjs": IMPORTS + TEST,
    "common.test.js": REQUIRES + TEST,
  });
});

// The project has no "type", so TypeScript takes use.ts for CommonJS.
function tsc(module, moduleResolution) {
  const flags = `--noEmit --strict --skipLibCheck --target es2023 --ignoreDeprecations 6.0 --module ${module} --moduleResolution ${moduleResolution}`;
  return run(project, [
    "node",
    join(root, "node_modules/typescript/bin/tsc"),
    ...flags.split(" "),
    "use.ts",
  ]);
}

test.each([
  ["nodenext", "nodenext"],
  ["node20", "nodenext"],
  ["commonjs", "bundler"],
  ["preserve", "bundler"],
])("a CommonJS file compiles with module %s and resolution %s", async (module, resolution) => {
  expect(await tsc(module, resolution)).toBe("");
});

test.each([
  ["node16", "node16", "TS1479"],
  ["commonjs", "node10", "TS2307"],
])("it does not with module %s and resolution %s", async (module, resolution, code) => {
  await expect(tsc(module, resolution)).rejects.toThrow(code);
});

async function jest(file, config, nodeFlags = []) {
  const program = join(import.meta.dirname, "../node_modules/jest/bin/jest.js");
  const settings = JSON.stringify({ testRegex: file, cacheDirectory: ".jest", ...config });
  const args = [...nodeFlags, program, "--json", `--config=${settings}`];
  return JSON.parse(await run(project, ["node", ...args])).numPassedTests;
}

test("Jest runs it as an ES module", async () => {
  expect(await jest("module.test.mjs", { transform: {} }, ["--experimental-vm-modules"])).toBe(1);
});

test("Jest runs it as CommonJS once Babel may transform it", async () => {
  const plugin = createRequire(import.meta.url).resolve("@babel/preset-env");
  const presets = [[plugin, { targets: { node: "current" } }]];
  writeFiles(project, { "babel.config.json": JSON.stringify({ presets }) });
  const transformIgnorePatterns = ["/node_modules/(?!@windrow/|tinyqueue/|unbash/)"];
  expect(await jest("common.test.js", { transformIgnorePatterns })).toBe(1);
});
