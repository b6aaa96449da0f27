// Publishes each package whose version is not yet in the registry, and tags it.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { packAll } from "./tarballs.js";
import { build, pnpm, publishedPackages, root, run, withSiblings } from "./workspace.js";

function isInRegistry({ name, version }) {
  const args = ["view", `${name}@${version}`, "version", "--loglevel=error", "--prefer-online"];
  const { status, stdout, stderr } = spawnSync("npm", args, { cwd: root, encoding: "utf8" });
  if (status === 0) return stdout.trim() !== "";
  if (stderr.includes("E404")) return false;
  throw new Error(`Could not ask the registry about ${name}:\n${stderr}`);
}

// A package stays at 0.0.0 until a changeset gives it its first version. Dependencies go first,
// so that a release that stops half way leaves nothing that cannot be installed.
const due = withSiblings(publishedPackages()).filter(
  ({ manifest }) => manifest.version !== "0.0.0" && !isInRegistry(manifest),
);

if (due.length === 0) console.log("There is no new version to publish.");
else {
  build(due.map(({ manifest }) => manifest.name));
  for (const file of packAll(due, join(root, "tarballs")))
    run("npm", ["publish", file, "--access=public"], { quiet: true });
  pnpm(["exec", "changeset", "tag"]);
}
