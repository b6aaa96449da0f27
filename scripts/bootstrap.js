// Installs the workspace with the pinned pnpm, so that Node is all that a fresh clone needs.
import { install } from "./workspace.js";

// Someone who runs pnpm has installed the workspace already.
if (!process.env.npm_config_user_agent?.startsWith("pnpm/")) install();
