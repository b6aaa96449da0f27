import { open, realpath, stat } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { DefinitionError } from "../errors.js";
import { MAX_FILE_BYTES, tooLarge } from "../parse/block.js";
import { parseDefinition } from "../parse/definition.js";

/** Runs a disk operation, and reports its failure as a fault of `path`. */
export async function onDisk<T>(path: string, operation: Promise<T>): Promise<T> {
  try {
    return await operation;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === "ENOENT" ? "no such file or folder" : message.split(",")[0];
    throw new DefinitionError("unreadable", `cannot read it: ${reason}`, path);
  }
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep, 1)[0] !== ".." && !isAbsolute(way);
}

/** The text of a file, or of its first `maxBytes`. */
export async function readText(
  path: string,
  maxBytes = MAX_FILE_BYTES,
): Promise<{ text: string; isWhole: boolean }> {
  // Checked before opening, since opening a named pipe would wait for ever.
  const stats = await onDisk(path, stat(path));
  if (!stats.isFile()) throw new DefinitionError("unreadable", "it is not a regular file", path);
  if (stats.size > MAX_FILE_BYTES) throw tooLarge(path);
  const isWhole = stats.size <= maxBytes;
  const bytes = Buffer.alloc(Math.min(stats.size, maxBytes));
  const file = await onDisk(path, open(path));
  const { bytesRead } = await onDisk(path, file.read(bytes)).finally(() => file.close());
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    return { text: decoder.decode(bytes.subarray(0, bytesRead), { stream: !isWhole }), isWhole };
  } catch {
    throw new DefinitionError("not_text", "the file is not UTF-8 text; save it as UTF-8", path);
  }
}

/** Reads a file that lies in `folder`, both as named and once links are resolved. */
export async function readInside(folder: string, name: string): Promise<string> {
  const path = resolve(folder, name);
  if (isInside(resolve(folder), path)) {
    const real = await onDisk(name, realpath(path));
    if (isInside(await onDisk(folder, realpath(folder)), real)) return (await readText(real)).text;
  }
  throw new DefinitionError("outside_folder", "it lies outside the definition's folder", name);
}

/** The body of the file at `bodyRef`, which must lie in `folder`. For definitions built by hand. */
export async function readBody(folder: string, bodyRef: string): Promise<string> {
  return parseDefinition(bodyRef, await readInside(folder, bodyRef)).body;
}
