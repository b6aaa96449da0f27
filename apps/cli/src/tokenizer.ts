import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { Counter } from "@windrow/tokens";
import { Option } from "commander";
import { FileError } from "./errors.js";

/** The largest files in use have about 35 MB. */
const MAX_MEGABYTES = 100;

export function tokenizerOption(): Option {
  return new Option("--tokenizer <file>", "count exactly with a model's tokenizer.json");
}

/** The counter for the value of `--tokenizer`: a tokenizer.json, or the folder that holds one. */
export async function loadTokenizer(path: string): Promise<Counter> {
  // Reading the file reports whatever makes `stat` fail.
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isDirectory()) return loadTokenizer(join(path, "tokenizer.json"));
  if (stats && stats.size > MAX_MEGABYTES * 1e6) {
    throw new FileError(
      `${path}: over ${MAX_MEGABYTES} MB, which is too large for a tokenizer.json`,
    );
  }

  const { readText } = await import("@windrow/messages/logs");
  const { TokensError } = await import("@windrow/tokens");
  const { fromTokenizerJson } = await import("@windrow/tokens/huggingface");
  const json = parseJson(await readText(path), path);
  try {
    return fromTokenizerJson(json).countTokens;
  } catch (cause) {
    if (!TokensError.isInstance(cause)) throw cause;
    throw new FileError(`${path}: ${cause.message}`, { cause });
  }
}

function parseJson(text: string, path: string): unknown {
  if (text.startsWith("version https://git-lfs")) {
    throw new FileError(`${path}: only a Git LFS pointer. Fetch the file with 'git lfs pull'`);
  }
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new FileError(`${path}: not valid JSON (${(cause as Error).message})`, { cause });
  }
}
