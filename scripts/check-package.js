// Usage: check-package.js PACKAGE. Builds one package and what it needs, then checks it alone.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { install, packageNamed, pnpm, run, turbo } from "./workspace.js";

const { folder, path, manifest } = packageNamed(process.argv[2]);

install([manifest.name]);
turbo(["typecheck", "test"], [manifest.name]);
pnpm([
  "exec",
  "eslint",
  "--max-warnings=0",
  `--parser-options=project:${folder}/tsconfig.json`,
  folder,
]);
pnpm(["exec", "prettier", "--check", folder]);
if (folder.startsWith("packages/") && existsSync(join(path, "README.md")))
  run(process.execPath, ["scripts/check-readmes.js", folder]);
