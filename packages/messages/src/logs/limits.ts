import { LogError } from "./log-error.js";

const MAX_MEBIBYTES = 256;

/** Real logs nest about 15 deep; `JSON.stringify` overflows the stack at a few thousand. */
export const MAX_DEPTH = 256;

export function checkSize(bytes: number, file: string): void {
  if (bytes > MAX_MEBIBYTES * 2 ** 20) {
    throw new LogError("too-large", `larger than the limit of ${MAX_MEBIBYTES} MiB`, { file });
  }
}
