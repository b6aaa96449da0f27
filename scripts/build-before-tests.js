// Vitest's global setup. Packages import each other's dist/, which turbo builds before a task.
// This does the same for `pnpm --filter NAME test`. A bare `vitest` skips it, to stay quick.
import { run } from "./workspace.js";

export function setup() {
  const { npm_lifecycle_event: script, npm_package_name: name, TURBO_HASH } = process.env;
  if (script?.startsWith("test") && !TURBO_HASH)
    run("pnpm", ["exec", "turbo", "run", "build", `--filter=${name}...`], { quiet: true });
}
