// npm runs `prepare` when another project installs this repository from git, which needs the
// bundle. It also runs after an install in the checkout, which does not.
import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { root } from "./workspace.js";

const { INIT_CWD = root, npm_config_user_agent: agent = "" } = process.env;
const isOwnInstall = `${realpathSync(INIT_CWD)}${sep}`.startsWith(`${root}${sep}`);

if (!isOwnInstall && !agent.startsWith("pnpm")) await import("./bundle.js");
