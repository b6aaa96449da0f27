import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const { packageManager } = JSON.parse(readFileSync(`${root}/package.json`, "utf8"));

/**
 * Runs the pinned pnpm through npx, so that Node is all a fresh clone needs. Exits if it fails.
 * With `quiet`, its output is shown only then.
 */
export function pnpm(args, { quiet = false } = {}) {
  const result = spawnSync("npx", ["--yes", "--prefer-offline", packageManager, ...args], {
    cwd: root,
    stdio: quiet ? ["ignore", "pipe", "pipe"] : "inherit",
    env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1" },
    shell: process.platform === "win32",
    encoding: "utf8",
  });
  if (result.status === 0) return;
  process.stderr.write(result.error?.message ?? `${result.stdout ?? ""}${result.stderr ?? ""}`);
  process.exit(result.status ?? 1);
}

/** Installs the whole workspace, or only the tools and what the package `name` needs. */
export function install(name) {
  const filters = name ? ["--filter", ".", "--filter", `${name}...`] : [];
  pnpm(["install", "--frozen-lockfile", ...filters], { quiet: true });
}
