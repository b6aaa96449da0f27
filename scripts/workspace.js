import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const root = dirname(import.meta.dirname);

export function readManifest(path) {
  return JSON.parse(readFileSync(join(path, "package.json"), "utf8"));
}

/** Every package of the workspace at `base`: its `folder` from there, `path` and `manifest`. */
export function allPackages(base = root) {
  return ["packages", "apps"]
    .flatMap((parent) => readdirSync(join(base, parent)).map((name) => `${parent}/${name}`))
    .map((folder) => ({ folder, path: join(base, folder) }))
    .filter(({ path }) => existsSync(join(path, "package.json")))
    .map((found) => ({ ...found, manifest: readManifest(found.path) }));
}

export function publishedPackages(base = root) {
  return allPackages(base).filter(({ manifest }) => !manifest.private);
}

/** The package that a person means by "tokens", "@windrow/tokens" or "packages/tokens/". */
export function packageNamed(name, among = allPackages()) {
  const short = ({ folder }) => folder.split("/")[1];
  const wanted = name?.replace(/\/$/, "").split("/").at(-1);
  const found = among.find((each) => short(each) === wanted);
  if (found) return found;
  console.error(`Name one of these packages: ${among.map(short).join(", ")}.`);
  process.exit(2);
}

/** The `chosen` packages and the siblings that they need to run, each after what it needs. */
export function withSiblings(chosen, among = publishedPackages()) {
  const needs = ({ manifest }) =>
    among.filter(
      (each) => each.manifest.name in { ...manifest.dependencies, ...manifest.peerDependencies },
    );
  const ordered = chosen.flatMap((each) => [...withSiblings(needs(each), among), each]);
  return [...new Map(ordered.map((each) => [each.folder, each])).values()];
}

/** Runs a command, and exits if it fails. With `quiet`, its output is shown only then. */
export function run(command, args, { quiet = false, cwd = root } = {}) {
  // On Windows, these commands are batch files.
  const shell = process.platform === "win32" && /^p?np[mx]$/.test(command);
  const result = spawnSync(command, shell ? args.map((arg) => `"${arg}"`) : args, {
    cwd,
    stdio: quiet ? ["ignore", "pipe", "pipe"] : "inherit",
    env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1" },
    shell,
    encoding: "utf8",
  });
  if (result.status === 0) return result.stdout;
  process.stderr.write(result.error?.message ?? `${result.stdout ?? ""}${result.stderr ?? ""}`);
  process.exit(result.status ?? 1);
}

/** Runs the pinned pnpm through npx, so that Node is all a fresh clone needs. */
export function pnpm(args, options) {
  const { packageManager } = readManifest(root);
  return run("npx", ["--yes", "--prefer-offline", packageManager, ...args], options);
}

// CI builds once and sets this, so that no step rewrites files that another is reading.
const isBuilt = process.env.WINDROW_BUILT === "1";

/** Installs the tools and what the packages `names` need, or with no names the whole workspace. */
export function install(names = [], options = []) {
  if (isBuilt) return;
  const filters = names.length > 0 ? [".", ...names.map((name) => `${name}...`)] : [];
  const args = ["install", "--frozen-lockfile", ...filters.map((each) => `--filter=${each}`)];
  pnpm([...args, ...options], { quiet: true });
}

/** Quietly installs and builds the packages `names`. */
export function build(names, installOptions = []) {
  if (isBuilt) return;
  install(names, installOptions);
  const filters = names.map((name) => `--filter=${name}`);
  pnpm(["exec", "turbo", "run", "build", ...filters], { quiet: true });
}
