// Usage: run-app.js APP [ARGUMENTS]. Installs and builds just what apps/APP needs, then runs it.
// Standard output is left to the app, so that it can be piped.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { install, pnpm, root } from "./workspace.js";

const [app, ...args] = process.argv.slice(2);
const folder = join(root, "apps", app);
const { name, bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

if (!existsSync(join(folder, "dist"))) console.error(`Installing and building ${name}…`);
install(name);
pnpm(["exec", "turbo", "run", "build", `--filter=${name}`], { quiet: true });

const { status } = spawnSync(process.execPath, [join(folder, Object.values(bin)[0]), ...args], {
  cwd: process.env.INIT_CWD,
  stdio: "inherit",
});
process.exit(status ?? 1);
