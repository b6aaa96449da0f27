// Installs programs from conda-forge into the user's cache, once.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "windrow");

/** Installs `spec`, such as "nodejs=24", unless it is there already. Returns its bin folder. */
export function condaInstall(spec, cache = cacheFolder) {
  const hash = createHash("sha256").update(spec).digest("hex").slice(0, 8);
  const link = join(cache, `${spec.split("=")[0]}-${hash}`);
  if (!fs.existsSync(link)) install(spec, link);
  return join(fs.realpathSync(link), "bin");
}

// An environment cannot be moved, so each attempt has its own folder and a link names the one that
// finished first. An interrupted or concurrent install then does no harm.
function install(spec, link) {
  fs.mkdirSync(join(link, ".."), { recursive: true });
  const prefix = `${link}.${process.pid}-${Date.now()}`;
  console.error(`Installing ${spec} from conda-forge, once.`);
  const args = [
    "create",
    "-y",
    "-q",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    spec,
  ];
  const { error, status, stdout, stderr } = spawnSync("micromamba", args, { encoding: "utf8" });
  if (error?.code === "ENOENT")
    throw new Error(
      `micromamba is needed to install ${spec}. Put it on the PATH: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html`,
    );
  try {
    if (status !== 0)
      throw new Error(`micromamba could not install ${spec}:\n${error ?? stdout + stderr}`);
    // Only a link to a deleted environment is in the way.
    if (!fs.existsSync(link) && fs.lstatSync(link, { throwIfNoEntry: false })) fs.unlinkSync(link);
    fs.symlinkSync(prefix, link);
  } catch (failure) {
    fs.rmSync(prefix, { recursive: true, force: true });
    if (failure.code !== "EEXIST") throw failure;
  }
}

export function condaCommand([spec, separator, command, ...args]) {
  if (!spec || spec.startsWith("-") || (separator && (separator !== "--" || !command)))
    throw new Error("Usage: node scripts/conda.js SPEC [-- COMMAND…]");
  const bin = condaInstall(spec);
  if (!command) return console.log(bin);
  const env = { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}` };
  const { error, status } = spawnSync(command, args, { env, stdio: "inherit" });
  if (error) throw error;
  process.exitCode = status ?? 1;
}
