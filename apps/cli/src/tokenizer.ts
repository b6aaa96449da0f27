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

/** The exact counter that a command uses: that of `--tokenizer` if it was given, or else o200k. */
export async function loadCounter(path: string | undefined): Promise<Counter> {
  if (path !== undefined) return loadTokenizer(path);
  return (await import("@windrow/tokens/o200k")).countTokens;
}

/** The file that `--tokenizer` stands for, if any, to list with the inputs that are never replaced. */
export async function tokenizerFiles(path: string | undefined): Promise<string[]> {
  return path === undefined ? [] : [await findFile(path)];
}

/** The counter for the value of `--tokenizer`: a tokenizer.json, or the folder that holds one. */
export async function loadTokenizer(path: string): Promise<Counter> {
  const file = await findFile(path);
  const json = await readJson(file);
  const { TokensError } = await import("@windrow/tokens");
  const { fromTokenizerJson } = await import("@windrow/tokens/huggingface");
  try {
    return fromTokenizerJson(json).countTokens;
  } catch (cause) {
    if (!TokensError.isInstance(cause)) throw cause;
    throw new FileError(`${file}: ${cause.message}`, { cause });
  }
}

async function findFile(path: string): Promise<string> {
  // Reading the file reports whatever makes `stat` fail.
  const stats = await stat(path).catch(() => undefined);
  return stats?.isDirectory() ? join(path, "tokenizer.json") : path;
}

async function readJson(file: string): Promise<unknown> {
  if (/\.(?:gguf|model|safetensors)$/i.test(file)) {
    throw new FileError(
      `${file}: not a tokenizer.json. Take that file from the model's repository`,
    );
  }
  const stats = await stat(file).catch(() => undefined);
  if (stats && stats.size > MAX_MEGABYTES * 1e6) {
    throw new FileError(`${file}: over ${MAX_MEGABYTES} MB, too large for a tokenizer.json`);
  }
  const { readText } = await import("@windrow/messages/logs");
  const text = await readText(file);
  if (text.startsWith("version https://git-lfs")) {
    throw new FileError(`${file}: only a Git LFS pointer. Fetch the file with 'git lfs pull'`);
  }
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new FileError(`${file}: not valid JSON (${(cause as Error).message})`, { cause });
  }
}
