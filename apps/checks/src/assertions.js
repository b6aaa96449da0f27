import fs from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { expect } from "vitest";
import { packageNamed, root } from "../../../scripts/workspace.js";
import { exportsOf, run, writeFiles } from "./support.js";

const cli = packageNamed("cli");

/** The installed `windrow` compacts a transcript that is over the limit to one that is under it. */
export async function expectWorkingCommand(project) {
  const windrow = (...args) => run(project, [join(project, "node_modules/.bin/windrow"), ...args]);
  const tokensIn = async (file) =>
    Number((await windrow("count", file)).match(/^ *([\d,]+) /m)[1].replaceAll(",", ""));
  fs.copyFileSync(join(cli.path, "samples/session.json"), join(project, "in.json"));
  writeFiles(project, { "out.json": await windrow("compact", "in.json", "--max-tokens", "4k") });

  expect(await tokensIn("in.json")).toBeGreaterThan(4000);
  expect(await tokensIn("out.json")).toBeLessThanOrEqual(4000);
  expect(await tokensIn("out.json")).toBeGreaterThan(1000);
  // The help names a sample to try, which must have been shipped.
  const [sample] = (await windrow("--help")).match(/\/\S+session\.json/);
  expect(fs.existsSync(sample)).toBe(true);
}

export async function expectEntriesToLoad(project, entries) {
  const { imported, required } = await exportsOf(project, entries);
  for (const entry of entries) expect(imported[entry], entry).not.toHaveLength(0);
  expect(required).toEqual(imported);
}

/** Runs a TypeScript example as an ES module and as CommonJS. */
export async function expectExampleToRun(project, code) {
  const compile = (module) => ts.transpile(code, { target: "esnext", module });
  writeFiles(project, {
    "example.mjs": compile("esnext"),
    // CommonJS has no top-level await.
    "example.cjs": `(async () => {${compile("commonjs")}})();`,
  });
  await run(project, ["node", "example.mjs"]);
  await run(project, ["node", "example.cjs"]);
}

/** Checks an example with strict `tsc`. `withLibraries` checks the installed declarations too. */
export async function expectExampleToTypecheck(project, code, { withLibraries }) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    target: "es2023",
    skipLibCheck: !withLibraries,
    skipDefaultLibCheck: true,
    types: ["node"],
    typeRoots: [join(root, "node_modules/@types")],
  };
  const tsconfig = JSON.stringify({ compilerOptions, files: ["example.mts"] });
  writeFiles(project, { "example.mts": code, "tsconfig.json": tsconfig });
  await run(project, ["node", join(root, "node_modules/typescript/bin/tsc")]);
}
