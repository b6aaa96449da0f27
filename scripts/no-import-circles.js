// An ESLint rule. The well-known ones overlook `import type`, which ties files together as well.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import ts from "typescript";

const known = new Map();

function locate(specifier, from) {
  if (!specifier?.startsWith?.(".")) return undefined;
  const path = resolve(dirname(from), specifier);
  return [path.replace(/\.js$/, ".ts"), path].find(existsSync);
}

function filesImportedBy(file) {
  const { mtimeMs } = statSync(file);
  if (known.get(file)?.mtimeMs !== mtimeMs) {
    const { importedFiles } = ts.preProcessFile(readFileSync(file, "utf8"));
    const files = importedFiles.flatMap(({ fileName }) => locate(fileName, file) ?? []);
    known.set(file, { mtimeMs, files });
  }
  return known.get(file).files;
}

/** The shortest chain of imports from `start` to `end`, if there is one. */
function findChain(start, end) {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    if (file === end) return chain;
    for (const next of filesImportedBy(file))
      if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
}

export const noImportCircles = {
  create: ({ filename, report }) => ({
    "[source.type=Literal]"({ source }) {
      const target = locate(source.value, filename);
      const chain = target && findChain(target, filename);
      const names = chain && [filename, ...chain].map((file) => relative(dirname(filename), file));
      if (names) report({ node: source, message: `Import circle: ${names.join(" → ")}` });
    },
  }),
};
