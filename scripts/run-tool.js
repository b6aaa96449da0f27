// Usage: run-tool.js COMMAND…. Installs and builds the workspace, then runs one of its tools.
import { build, pnpm } from "./workspace.js";

build();
pnpm(["exec", ...process.argv.slice(2)]);
