import { fstatSync, type BigIntStats } from "node:fs";
import { stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { getSystemErrorMap } from "node:util";
import { EXIT, FileError, UsageError } from "./errors.js";
import { printError, safeText } from "./terminal.js";

const SET_GROUP_ID = 0o2000n;

export function toJson(value: unknown): string {
  return `${safeText(JSON.stringify(value, null, 2))}\n`;
}

/** A reader that has seen enough, such as `head`, closes the pipe. That is no failure. */
export function handleClosedOutput(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    printError(`cannot write to standard output: ${reasonOf(error)}`);
    process.exit(EXIT.badInput);
  });
}

/**
 * Checks the destination before any work is done, and returns the function that writes to it:
 * to standard output or, whole or not at all, to a file that is none of the `inputs`.
 */
export async function openOutput(
  path: string | undefined,
  inputs: string[],
): Promise<(text: string) => Promise<void>> {
  if (path === undefined || path === "-") {
    return (text) =>
      new Promise((resolve) => {
        process.stdout.write(process.stdout.isTTY ? safeText(text) : text, () => resolve());
      });
  }

  const existing = await statOf(path);
  const sources = await Promise.all(
    inputs.map(async (input) => (input === "-" ? fstatSync(0, { bigint: true }) : statOf(input))),
  );
  // By identity, since a link or another spelling names the same file.
  if (
    existing?.isFile() &&
    sources.some((s) => s?.dev === existing.dev && s.ino === existing.ino)
  ) {
    throw new UsageError(`${path} is the input, which is never overwritten. Name another file`);
  }

  return async (text) => {
    const { default: writeFileAtomic } = await import("write-file-atomic");
    try {
      // Renaming over a device or a pipe would replace it.
      if (existing && !existing.isFile()) return await writeFile(path, text);
      const mode = await chooseMode(path, existing, sources);
      await writeFileAtomic(path, text, { mode });
    } catch (cause) {
      throw new FileError(`cannot write ${path}: ${reasonOf(cause as Error)}`, { cause });
    }
  };
}

/** A transcript may hold secrets, so nobody gets a right to the output that an input denies them. */
async function chooseMode(
  path: string,
  existing: BigIntStats | undefined,
  sources: (BigIntStats | undefined)[],
): Promise<number> {
  const folder = await statOf(dirname(path));
  // A new file takes its folder's group where the folder says so, and always on macOS.
  const isInherited = folder && (folder.mode & SET_GROUP_ID || process.platform === "darwin");
  const group = existing?.gid ?? (isInherited ? folder.gid : BigInt(process.getegid?.() ?? 0));
  let mode = existing ? Number(existing.mode) & 0o777 : 0o666 & ~process.umask();
  for (const source of sources) {
    // Nothing is known of who may read what comes through a pipe.
    const allowed = source?.isFile() ? Number(source.mode) : 0;
    const others = allowed & 0o7;
    mode &= 0o700 | (source?.gid === group ? allowed & 0o70 : others << 3) | others;
  }
  return mode;
}

function statOf(path: string): Promise<BigIntStats | undefined> {
  return stat(path, { bigint: true }).catch(() => undefined);
}

function reasonOf({ errno = 0, message }: NodeJS.ErrnoException): string {
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}
