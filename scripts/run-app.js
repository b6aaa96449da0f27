// Usage: run-app.js APP [ARGUMENTS]. Installs and builds just what apps/APP needs, then runs it.
// Standard output is left to the app, so that it can be piped.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { build, packageNamed, run } from "./workspace.js";

const [app, ...args] = process.argv.slice(2);
const { path, manifest } = packageNamed(app);

if (!existsSync(join(path, "dist"))) console.error(`Installing and building ${manifest.name}…`);
// Asking the registry for the age of every locked package can take longer than all the rest. Tests
// and CI do ask, so a lockfile on main has passed. Checksums are verified here too.
build([manifest.name], ["--trust-lockfile"]);

const program = join(path, Object.values(manifest.bin)[0]);
run(process.execPath, [program, ...args], { cwd: process.env.INIT_CWD ?? process.cwd() });
