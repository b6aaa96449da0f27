// Builds every published package into dist/, as the one package `windrow`: "@windrow/tokens/o200k"
// becomes "windrow/tokens/o200k". It needs only the root's dependencies, which npm can install.
import fs from "node:fs";
import { join, posix } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsup";
import { library } from "../tsup.base.js";
import { packageNamed, publishedPackages, root, run } from "../scripts/workspace.js";

run(process.execPath, ["packages/tokens/scripts/generate-tables.js"]);

const sources = {};
const paths = {};
for (const { folder, path, manifest } of publishedPackages()) {
  const { entry } = (await import(pathToFileURL(join(path, "tsup.config.js")))).default;
  for (const [subpath, target] of Object.entries(manifest.exports ?? {})) {
    const source = entry[posix.basename(target.default, ".js")];
    const name = posix.join(manifest.name, subpath);
    sources[name.replace("@windrow/", "")] = `./${folder}/${source}`;
    paths[name] = [join(path, source)];
  }
}

const tsconfig = join(root, ".cache/tsconfig.bundle.json");
// The frameworks' types are not installed here, and CI has checked the source against them.
const compilerOptions = { paths, noCheck: true };
const include = Object.values(paths).flat();
const config = { extends: "../tsconfig.base.json", compilerOptions, include };
fs.mkdirSync(join(root, ".cache"), { recursive: true });
fs.writeFileSync(tsconfig, JSON.stringify(config));

const cli = packageNamed("cli");
await build(
  library(
    { ...sources, "cli/dist/main": `./${cli.folder}/src/main.ts` },
    {
      config: false,
      silent: true,
      tsconfig,
      dts: { entry: sources },
      external: [/^(?!@windrow\/|[A-Z]:)[@\w]/],
      // Inlines the constants of the tokenizer's inner loops, as its own build does.
      minifySyntax: true,
    },
  ),
);
for (const name of cli.manifest.files.filter((name) => name !== "dist"))
  fs.cpSync(join(cli.path, name), join(root, "dist/cli", name), { recursive: true });

const notices = publishedPackages()
  .filter(({ path }) => fs.existsSync(join(path, "NOTICE")))
  .map(({ path, manifest }) => `${manifest.name}\n\n${fs.readFileSync(join(path, "NOTICE"))}`);
fs.writeFileSync(join(root, "dist/NOTICE"), notices.join("\n"));
