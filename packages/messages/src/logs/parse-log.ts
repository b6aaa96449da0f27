import { APIS, detectApi, MESSAGE_LISTS, readApi, type Api } from "./api.js";
import { atif } from "./atif.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { geminiCli } from "./gemini-cli.js";
import { parseValues } from "./json.js";
import { checkSize } from "./limits.js";
import { LogError } from "./log-error.js";
import { miniSweAgent } from "./mini-swe-agent.js";
import { openhandsSdk } from "./openhands-sdk.js";
import { openhands } from "./openhands.js";
import { pi } from "./pi.js";
import { nameOf, readText, type LogSource } from "./read-text.js";
import { fieldsOf, isFields, Reading, typeName } from "./reading.js";
import type { Conversation, Entry, Fields, LogReader } from "./reading.js";

const READERS = {
  "claude-code": claudeCode,
  codex,
  pi,
  "gemini-cli": geminiCli,
  atif,
  openhands,
  "openhands-sdk": openhandsSdk,
  "mini-swe-agent": miniSweAgent,
} satisfies Record<string, LogReader>;
type Agent = keyof typeof READERS;

/** The agent that wrote a log, or the API whose messages a file holds. */
export type LogKind = Agent | Api;
export const LOG_KINDS = [...Object.keys(READERS), ...Object.keys(APIS)] as readonly LogKind[];

const LISTS = [...MESSAGE_LISTS, ...Object.values(READERS).flatMap(({ lists }) => lists ?? [])];

export interface Log extends Conversation {
  kind: LogKind;
  /** What was left out, or carried without being understood. */
  warnings: string[];
}

export interface LogOptions {
  /** What errors call the input. */
  name?: string;
  /** Default: detected from the content. */
  kind?: LogKind | undefined;
}

/** Reads a file, or a stream, as `parseLog` reads text. */
export async function readLog(source: LogSource, options: LogOptions = {}): Promise<Log> {
  const named = { name: nameOf(source), ...options };
  return parseLog(await readText(source, named), named);
}

/** Reads an agent's log, or JSON or JSON Lines of an API's messages. Throws a `LogError`. */
export function parseLog(text: string, { name: file = "input", kind }: LogOptions = {}): Log {
  checkSize(Buffer.byteLength(text), file);
  const reading = new Reading(file);
  const { entries, list, document } = findRecords(
    parseValues(text.replace(/^\uFEFF/, "").replace(/\r(?!\n)/g, "\n"), reading),
    file,
  );
  const noMessages = new LogError("empty", "the transcript holds no messages", { file });
  if (entries.length === 0) throw noMessages;

  kind ??= detectKind(entries, document ?? {}, file);
  const conversation = isAgent(kind)
    ? READERS[kind].read(entries, reading, document ?? {})
    : readApi(kind, list, document);
  if (conversation.messages.length === 0) throw noMessages;
  checkMessages(conversation, isAgent(kind) ? [] : entries, reading);
  return { kind, ...conversation, warnings: reading.warnings() };
}

function isAgent(kind: LogKind): kind is Agent {
  return Object.hasOwn(READERS, kind);
}

interface Records {
  entries: Entry[];
  list: unknown[];
  /** The object that holds the list, if one does. */
  document?: Fields;
}

/** A file's records are its lines, its one array, or an array in its one object. */
function findRecords(values: Entry[], file: string): Records {
  const [first] = values;
  const list = listOf(first?.value);
  if (list && values.length === 1) {
    const entries = list.map((value, index) => ({ value, index }));
    return { entries, list, ...(isFields(first?.value) && { document: first.value }) };
  }
  const holders = values.filter(({ value }) => listOf(value)?.some(isFields)).length;
  if (holders > 1 && holders === values.length) {
    const reason = `holds ${holders} conversations, one a line. Pass one of them, as with sed -n 1p`;
    throw new LogError("several-conversations", reason, { file });
  }
  return { entries: values, list: values.map(({ value }) => value) };
}

function listOf(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value as unknown[];
  const fields = fieldsOf(value);
  return LISTS.map((key) => fields[key]).find((list) => Array.isArray(list));
}

function detectKind(entries: Entry[], document: Fields, file: string): LogKind {
  const records = entries.flatMap(({ value }) => value).map(fieldsOf);
  const agents = Object.keys(READERS) as Agent[];
  const kind =
    agents.find((agent) => READERS[agent].matches(records, document)) ??
    detectApi(records, document);
  if (kind) return kind;
  const reason = "not a transcript: this JSON is neither a known agent's log nor an API's messages";
  throw new LogError("not-a-transcript", reason, { file });
}

/** Lets the format refuse a message now, while its place in the file is known. */
function checkMessages(
  { format, messages }: Conversation,
  places: Entry[],
  reading: Reading,
): void {
  for (const [index, message] of messages.entries()) {
    for (const part of reading.read(format, message, places[index] ?? { index }).parts) {
      if (part.type !== "opaque") continue;
      const { type = Object.keys(fieldsOf(part.value))[0] } = fieldsOf(part.value);
      reading.tally("Carried as they are, without reading them", typeName(type));
    }
  }
}
