// Usage: check-package.js PACKAGE. Installs and builds what one package needs, then checks it alone.
import { install, packageNamed, pnpm } from "./workspace.js";

const { folder, manifest } = packageNamed(process.argv[2]);

install([manifest.name]);
pnpm(["exec", "turbo", "run", "typecheck", "test", "lint", `--filter=${manifest.name}`]);
pnpm(["exec", "prettier", "--check", folder]);
