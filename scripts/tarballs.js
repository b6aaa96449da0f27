import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { pnpm, root, run } from "./workspace.js";

const RELATIVE_LINK = /(!?)\[([^[\]]*)\]\((?![a-z]+:|#)([^\s)#]+)(?:#[^\s)]*)?\)/g;

export function tarballName({ name, version }) {
  return `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
}

/** Packs the built `packages` into `destination`. Returns the files. */
export function packAll(packages, destination) {
  const work = fs.mkdtempSync(join(tmpdir(), "windrow-pack-"));
  process.on("exit", () => fs.rmSync(work, { recursive: true, force: true }));
  // pnpm turns `workspace:` and `catalog:` into version ranges, and adds the root's licence.
  const filters = packages.map(({ manifest }) => `--filter=${manifest.name}`);
  pnpm([...filters, "pack", "--pack-destination", work], { quiet: true });

  const staged = packages.map(({ folder, manifest }) => {
    const stage = join(work, folder);
    fs.mkdirSync(stage, { recursive: true });
    run("tar", ["-xzf", join(work, tarballName(manifest)), "--strip-components=1", "-C", stage]);
    // The stage holds just what is to be shipped, and none of what these name.
    run("npm", ["pkg", "delete", "files", "scripts", "devDependencies"], { cwd: stage });
    writePage(`${folder}/README.md`, folder, stage);
    return stage;
  });
  fs.mkdirSync(destination, { recursive: true });
  run("npm", ["pack", ...staged, "--pack-destination", destination], { quiet: true });
  return packages.map(({ manifest }) => join(destination, tarballName(manifest)));
}

/** Copies a page and the manual's pages that it links to. Links to what is not shipped are undone. */
function writePage(page, folder, stage, written = new Set()) {
  if (written.has(page)) return;
  written.add(page);
  const placeOf = (file) => file.replace(`${folder}/`, "");
  const pageFolder = posix.dirname(placeOf(page));
  const source = fs.readFileSync(join(root, page), "utf8");
  const text = source.replace(RELATIVE_LINK, (whole, isImage, label, link) => {
    const target = posix.join(posix.dirname(page), link);
    if (!fs.existsSync(join(root, target))) return whole;
    if (/^docs\/.*\.md$/.test(target)) writePage(target, folder, stage, written);
    else if (!fs.existsSync(join(stage, placeOf(target)))) return isImage ? "" : label;
    return whole.replace(`](${link}`, `](${posix.relative(pageFolder, placeOf(target))}`);
  });
  fs.mkdirSync(join(stage, pageFolder), { recursive: true });
  fs.writeFileSync(join(stage, placeOf(page)), text);
}
