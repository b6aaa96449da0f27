import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { publishedPackages } from "./workspace.js";

const { GITHUB_SERVER_URL, GITHUB_REPOSITORY } = process.env;
const url = `git+${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}.git`;

for (const { folder, path, manifest } of publishedPackages()) {
  if (manifest.version === "0.0.0") {
    console.error(`${manifest.name} has no version yet. Run \`pnpm changeset version\` first.`);
    process.exit(1);
  }
  // Provenance needs this field, and npm resolves the README's links against it.
  const repository = { type: "git", url, directory: folder };
  const text = `${JSON.stringify({ ...manifest, repository }, null, 2)}\n`;
  if (GITHUB_REPOSITORY) writeFileSync(join(path, "package.json"), text);
}
