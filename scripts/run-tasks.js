// Usage: run-tasks.js TASK [TURBO OPTIONS]. Installs the workspace, then runs TASK in each package.
import { install, pnpm } from "./workspace.js";

install();
pnpm(["exec", "turbo", "run", "--concurrency=100%", ...process.argv.slice(2)]);
