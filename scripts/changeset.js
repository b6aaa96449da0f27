// Usage: changeset.js [ARGUMENTS]. Runs the changesets command, with the pnpm that it looks for.
import { install, pnpm } from "./workspace.js";

install(["windrow"]);
pnpm(["exec", "changeset", ...process.argv.slice(2)]);
