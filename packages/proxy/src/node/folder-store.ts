import { access, constants, mkdir, opendir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { StateStore } from "../shared-state.js";
import { STATE_LIFETIME_MS } from "./lifetime.js";

const SUFFIX = ".windrow-state";
const SWEEP_EVERY_MS = 3_600_000;

/** Keeps each state in a file of `folder`, which several processes may share. */
export async function folderStore(folder: string): Promise<StateStore> {
  const create = (): Promise<unknown> => mkdir(folder, { recursive: true, mode: 0o700 });
  const path = (key: string): string => join(folder, key + SUFFIX);
  await create();
  await access(folder, constants.W_OK);
  let nextSweep = 0;

  return {
    get: (keys) => Promise.all(keys.map((key) => readUnexpired(path(key)).catch(unlessMissing))),
    async set(key, value) {
      await create();
      await writeFileAtomic(path(key), Buffer.from(value), { mode: 0o600, fsync: false });
      if (Date.now() < nextSweep) return;
      nextSweep = Date.now() + SWEEP_EVERY_MS;
      // What this sweep fails to remove is left for the next.
      sweep(folder).catch(() => {});
    },
    delete: (key) => rm(path(key), { force: true }),
  };
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

async function isExpired(file: string): Promise<boolean> {
  return (await stat(file)).mtimeMs < Date.now() - STATE_LIFETIME_MS;
}

/** Only a write starts a sweep, so an expired file may still be there. */
async function readUnexpired(file: string): Promise<Uint8Array | undefined> {
  return (await isExpired(file)) ? undefined : readFile(file);
}

async function sweep(folder: string): Promise<void> {
  for await (const { name } of await opendir(folder)) {
    if (!name.includes(SUFFIX)) continue;
    const file = join(folder, name);
    if (await isExpired(file).catch(unlessMissing)) await rm(file, { force: true });
  }
}
