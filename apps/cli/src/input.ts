import type { Log, LogKind } from "@windrow/messages/logs";
import { Option } from "commander";
import { UsageError } from "./errors.js";

export function nameOf(file: string): string {
  return file === "-" ? "standard input" : file;
}

/** The text of a file, or of standard input for `-`. */
export async function readInput(file: string): Promise<string> {
  const { readText } = await import("@windrow/messages/logs");
  return readText(file === "-" ? process.stdin : file, { name: nameOf(file) });
}

export interface InputFlags {
  from?: string;
  conversation?: number | string;
}

export function conversationOption(): Option {
  const description = "in a file of several, the number of one (from 1), or words from its title";
  return new Option("--conversation <which>", description).argParser((which) =>
    /^\d+$/.test(which) ? Number(which) : which,
  );
}

export async function readTranscript(file: string, flags: InputFlags): Promise<Log> {
  const { from, conversation } = flags;
  const kind = await checkKind(from);
  const { LogError, parseLog } = await import("@windrow/messages/logs");
  try {
    return parseLog(await readInput(file), { name: nameOf(file), kind, conversation });
  } catch (error) {
    if (LogError.isInstance(error) && error.code === "several-conversations") {
      error.message += ", as in --conversation 1";
    }
    throw error;
  }
}

/** Checks the value of `--from`. */
export async function checkKind(from: string | undefined): Promise<LogKind | undefined> {
  const { LOG_KINDS } = await import("@windrow/messages/logs");
  const kind = LOG_KINDS.find((kind) => kind === from?.toLowerCase());
  if (kind || from === undefined) return kind;
  throw new UsageError(`--from takes ${LOG_KINDS.join(", ")}; not '${from}'`);
}
