import { LogError } from "./log-error.js";

const MAX_MEBIBYTES = 256;

/** Real logs nest about 15 deep; `JSON.stringify` overflows the stack at a few thousand. */
export const MAX_DEPTH = 256;

export function checkSize(bytes: number, file: string): void {
  if (bytes > MAX_MEBIBYTES * 2 ** 20) {
    throw new LogError("too-large", `larger than the limit of ${MAX_MEBIBYTES} MiB`, { file });
  }
}

/** Where `json` first nests too deep, or -1. Runs before the parser, which would build it all. */
export function findExcessDepth(json: string): number {
  const structure = /["[\]{}]/g;
  let depth = 0;
  while (structure.test(json)) {
    const offset = structure.lastIndex - 1;
    const character = json[offset];
    if (character === '"') structure.lastIndex = endOfString(json, offset);
    else if (character === "]" || character === "}") depth--;
    else if (++depth > MAX_DEPTH) return offset;
  }
  return -1;
}

function endOfString(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); end >= 0; end = json.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (json[end - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end + 1;
  }
  return json.length;
}
