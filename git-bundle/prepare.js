// npm runs `prepare` when another project installs this repository from git, which needs the
// bundle. npm and pnpm also run it after an install in the checkout, which does not.
import { existsSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { root } from "../scripts/workspace.js";

const startedIn = realpathSync(process.env.INIT_CWD ?? root);
const isOwnInstall =
  `${startedIn}${sep}`.startsWith(`${root}${sep}`) || existsSync(join(root, "node_modules/.pnpm"));

if (!isOwnInstall) await import("./build.js");
