// Usage: check-readmes.js [FOLDER…]. Runs each TypeScript example in the READMEs, once built.
import { spawnSync } from "node:child_process";
import ts from "typescript";
import { examplesIn } from "./readme-examples.js";
import { packageNamed, publishedPackages, root } from "./workspace.js";

const named = process.argv
  .slice(2)
  .map((name) => (name === "." ? name : packageNamed(name).folder));
const all = [".", ...publishedPackages().map(({ folder }) => folder)];
let passed = 0;
let failed = 0;

for (const folder of named.length > 0 ? named : all) {
  for (const { code, line } of examplesIn(`${root}/${folder}/README.md`)) {
    const { status, stderr } = spawnSync(process.execPath, ["--input-type=module"], {
      // The root has no packages installed; the example app has those that its README uses.
      cwd: `${root}/${folder === "." ? "apps/example" : folder}`,
      input: ts.transpile(code, { target: "esnext", module: "esnext" }),
      encoding: "utf8",
    });
    if (status === 0) passed++;
    else {
      failed++;
      console.error(`${folder}/README.md:${line} failed:\n${stderr}`);
    }
  }
}
console.log(`examples: ${passed} passed, ${failed} failed`);
process.exit(failed > 0 ? 1 : 0);
