import { fstatSync, type BigIntStats } from "node:fs";
import { stat, writeFile } from "node:fs/promises";
import { getSystemErrorMap } from "node:util";
import { EXIT, FileError, UsageError } from "./errors.js";
import { printError, safeText } from "./terminal.js";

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
  for (const input of existing?.isFile() ? inputs : []) {
    // By identity, since a link or another spelling names the same file.
    const source = input === "-" ? fstatSync(0, { bigint: true }) : await statOf(input);
    if (source?.dev === existing?.dev && source?.ino === existing?.ino) {
      throw new UsageError(`${path} is the input, which is never overwritten. Name another file`);
    }
  }

  return async (text) => {
    const { default: writeFileAtomic } = await import("write-file-atomic");
    try {
      // Renaming over a device or a pipe would replace it.
      await (existing && !existing.isFile() ? writeFile(path, text) : writeFileAtomic(path, text));
    } catch (cause) {
      throw new FileError(`cannot write ${path}: ${reasonOf(cause as Error)}`, { cause });
    }
  };
}

function statOf(path: string): Promise<BigIntStats | undefined> {
  return stat(path, { bigint: true }).catch(() => undefined);
}

function reasonOf({ errno = 0, message }: NodeJS.ErrnoException): string {
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}
