import fs from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { pnpm, readManifest, root, run } from "./workspace.js";

const RELATIVE_LINK = /(?<=\]\()(?![a-z]+:|#)[^\s)#]+/g;

// GitHub Actions says where the source is. Provenance needs that in each manifest.
const { GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_SHA = "HEAD" } = process.env;
const repository = GITHUB_REPOSITORY && `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}`;

export function tarballName({ name, version }) {
  return `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
}

/** Packs the built `packages` into `destination`, as they are published. Returns the files. */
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
    writeManifest(folder, stage);
    writePage(`${folder}/README.md`, folder, stage);
    return stage;
  });
  fs.mkdirSync(destination, { recursive: true });
  run("npm", ["pack", ...staged, "--pack-destination", destination], { quiet: true });
  return packages.map(({ manifest }) => join(destination, tarballName(manifest)));
}

function writeManifest(folder, stage) {
  const manifest = readManifest(stage);
  // The stage holds just what is to be shipped, and none of what these name.
  for (const field of ["files", "scripts", "devDependencies"]) delete manifest[field];
  if (repository)
    manifest.repository = { type: "git", url: `git+${repository}.git`, directory: folder };
  fs.writeFileSync(join(stage, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

/**
 * Copies a page so that its links work outside the checkout. They point to the repository where
 * that is known. Otherwise the pages of the manual that they lead to are shipped too.
 */
function writePage(page, folder, stage, written = new Set()) {
  if (written.has(page)) return;
  written.add(page);
  const placeOf = (file) => file.replace(`${folder}/`, "");
  const text = fs.readFileSync(join(root, page), "utf8").replace(RELATIVE_LINK, (link) => {
    const target = posix.join(posix.dirname(page), link);
    if (repository) return `${repository}/blob/${GITHUB_SHA}/${target}`;
    if (/^docs\/.*\.md$/.test(target) && fs.existsSync(join(root, target)))
      writePage(target, folder, stage, written);
    return posix.relative(posix.dirname(placeOf(page)), placeOf(target));
  });
  fs.mkdirSync(join(stage, posix.dirname(placeOf(page))), { recursive: true });
  fs.writeFileSync(join(stage, placeOf(page)), text);
}
