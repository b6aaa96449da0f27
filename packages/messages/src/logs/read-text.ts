import { isUtf8 } from "node:buffer";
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
  const bytes = withoutCutCharacters(await readBytes(source, file));
  try {
    // As a stream, since a file that is still being written can end inside a character.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch (cause) {
    const reason = "not UTF-8 text. Unpack it if it is compressed, or save it as UTF-8";
    throw new LogError("not-utf8", reason, { file, cause });
  }
}

/** The first bytes of a character, where a record of JSON Lines was cut short. */
const CUT_CHARACTER =
  /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})(?=[\r\n\0]|\{")/g;

/** One cut line must not make a whole log unreadable. The parser names the line. */
function withoutCutCharacters(bytes: Buffer): Buffer {
  if (isUtf8(bytes) || !bytes.subarray(0, 8).includes('{"')) return bytes;
  return Buffer.from(bytes.toString("latin1").replace(CUT_CHARACTER, ""), "latin1");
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
