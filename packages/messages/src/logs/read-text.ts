import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { getSystemErrorMap } from "node:util";
import { checkSize } from "./limits.js";
import { LogError } from "./log-error.js";

/** A path, or a stream such as standard input. */
export type LogSource = string | AsyncIterable<Uint8Array>;

export function nameOf(source: LogSource): string {
  return typeof source === "string" ? source : "input";
}

/** The UTF-8 text of a file or a stream, within the size limit. Throws a `LogError`. */
export async function readText(
  source: LogSource,
  { name: file = nameOf(source) }: { name?: string } = {},
): Promise<string> {
  const bytes = await readBytes(source, file);
  try {
    // As a stream, since a file that is still being written can end inside a character.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch (cause) {
    const reason = "not UTF-8 text. Unpack it if it is compressed, or save it as UTF-8";
    throw new LogError("not-utf8", reason, { file, cause });
  }
}

async function readBytes(source: LogSource, file: string): Promise<Buffer> {
  try {
    if (typeof source === "string") checkSize((await stat(source)).size, file);
    const stream: AsyncIterable<Uint8Array> =
      typeof source === "string" ? createReadStream(source, { highWaterMark: 2 ** 20 }) : source;
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of stream) {
      checkSize((size += chunk.length), file);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (cause) {
    if (cause instanceof LogError) throw cause;
    const { code, errno = 0, message } = cause as NodeJS.ErrnoException;
    const reason =
      code === "EISDIR" ? "a folder, not a file" : (getSystemErrorMap().get(errno)?.[1] ?? message);
    throw new LogError("unreadable", reason, { file, cause });
  }
}
