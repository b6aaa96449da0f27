import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { pnpm, readManifest, root, run } from "./workspace.js";

const RELATIVE_LINK = /(?<=\]\()(?![a-z]+:|#)[^\s)#]+/g;

export function tarballName({ name, version }) {
  return `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
}

/** Packs the built `packages` into `destination`. Returns the files. */
export function packAll(packages, destination) {
  const work = fs.mkdtempSync(join(tmpdir(), "windrow-pack-"));
  process.on("exit", () => fs.rmSync(work, { recursive: true, force: true }));
  // pnpm turns `workspace:` and `catalog:` into version ranges.
  const filters = packages.map(({ manifest }) => `--filter=${manifest.name}`);
  pnpm([...filters, "pack", "--pack-destination", work], { quiet: true });

  const staged = packages.map(({ folder, manifest }) => {
    const stage = join(work, folder);
    fs.mkdirSync(stage, { recursive: true });
    run("tar", ["-xzf", join(work, tarballName(manifest)), "--strip-components=1", "-C", stage]);
    fs.copyFileSync(join(root, "LICENSE"), join(stage, "LICENSE"));
    writeManifest(stage);
    writePage(`${folder}/README.md`, folder, stage);
    return stage;
  });
  fs.mkdirSync(destination, { recursive: true });
  run("npm", ["pack", ...staged, "--pack-destination", destination], { quiet: true });
  return packages.map(({ manifest }) => join(destination, tarballName(manifest)));
}

function writeManifest(stage) {
  const manifest = readManifest(stage);
  // The stage holds just what is to be shipped, and none of what these name.
  for (const field of ["files", "scripts", "devDependencies"]) delete manifest[field];
  fs.writeFileSync(join(stage, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Copies a page and the pages of the manual that it links to, so that it reads offline. */
function writePage(page, folder, stage, written = new Set()) {
  if (written.has(page)) return;
  written.add(page);
  const placeOf = (file) => file.replace(`${folder}/`, "");
  const text = fs.readFileSync(join(root, page), "utf8").replace(RELATIVE_LINK, (link) => {
    const target = posix.join(posix.dirname(page), link);
    if (/^docs\/.*\.md$/.test(target) && fs.existsSync(join(root, target)))
      writePage(target, folder, stage, written);
    return posix.relative(posix.dirname(placeOf(page)), placeOf(target));
  });
  fs.mkdirSync(join(stage, posix.dirname(placeOf(page))), { recursive: true });
  fs.writeFileSync(join(stage, placeOf(page)), text);
}
