import type { Log, LogKind } from "@windrow/messages/logs";
import { UsageError } from "./errors.js";

export function nameOf(file: string): string {
  return file === "-" ? "standard input" : file;
}

/** The text of a file, or of standard input for `-`. */
export async function readInput(file: string): Promise<string> {
  const { readText } = await import("@windrow/messages/logs");
  return readText(file === "-" ? process.stdin : file, { name: nameOf(file) });
}

export async function readTranscript(file: string, from: string | undefined): Promise<Log> {
  const kind = await checkKind(from);
  const { parseLog } = await import("@windrow/messages/logs");
  return parseLog(await readInput(file), { name: nameOf(file), kind });
}

/** Checks the value of `--from`. */
export async function checkKind(from: string | undefined): Promise<LogKind | undefined> {
  const { LOG_KINDS } = await import("@windrow/messages/logs");
  const kind = LOG_KINDS.find((kind) => kind === from?.toLowerCase());
  if (kind || from === undefined) return kind;
  throw new UsageError(`--from takes ${LOG_KINDS.join(", ")}; not '${from}'`);
}
