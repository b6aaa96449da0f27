import { APIS, detectApi, readApi, type Api } from "./api.js";
import { parseValues } from "./json.js";
import { checkSize } from "./limits.js";
import { LogError } from "./log-error.js";
import { nameOf, readText, type LogSource } from "./read-text.js";
import { fieldsOf, Reading, stringOf, typeName } from "./reading.js";
import type { Conversation, Entry } from "./reading.js";
import { findConversations, type Records } from "./records.js";
import { READERS, type Agent } from "./registry.js";

/** The program that wrote a log, or the API whose messages a file holds. */
export type LogKind = Agent | Api;
export const LOG_KINDS = [...Object.keys(READERS), ...Object.keys(APIS)] as readonly LogKind[];

const TITLES_LISTED = 3;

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
  /** For a file that holds several: the number of one, from 1, or words from its title or id. */
  conversation?: number | string | undefined;
}

/** Reads a file, or a stream, as `parseLog` reads text. */
export async function readLog(source: LogSource, options: LogOptions = {}): Promise<Log> {
  const named = { name: nameOf(source), ...options };
  return parseLog(await readText(source, named), named);
}

/** Reads an agent's log, or JSON or JSON Lines of an API's messages. Throws a `LogError`. */
export function parseLog(text: string, options: LogOptions = {}): Log {
  const { name: file = "input" } = options;
  checkSize(Buffer.byteLength(text), file);
  const reading = new Reading(file);
  const values = parseValues(text.replace(/^\uFEFF/, "").replace(/\r(?!\n)/g, "\n"), reading);
  const records = choose(findConversations(values), file, options);
  const { entries, list, document } = records;
  const noMessages = new LogError("empty", "the transcript holds no messages", { file });
  if (entries.length === 0) throw noMessages;

  const kind = options.kind ?? detectKind(records, file);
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

function choose(all: Records[], file: string, { kind, conversation }: LogOptions): Records {
  const titles = all.map(({ document }) => stringOf(document?.title ?? document?.id));
  const matches = titles.flatMap((title, at) => {
    const isMatch =
      typeof conversation === "string"
        ? title.toLowerCase().includes(conversation.toLowerCase())
        : conversation === undefined || conversation === at + 1;
    return isMatch ? [at] : [];
  });
  const chosen = matches.length === 1 ? all[matches[0] ?? 0] : undefined;
  if (chosen) return chosen;

  // A file of some other kind may hold many lists too.
  const sample = all.find(({ entries }) => entries.length > 0);
  if (!kind && sample) detectKind(sample, file);
  const listed = (matches.length > 0 ? matches : [...titles.keys()])
    .filter((at) => titles[at])
    .slice(0, TITLES_LISTED)
    .map((at) => `${at + 1} is ${JSON.stringify(titles[at]?.slice(0, 60))}`);
  const held = `holds ${all.length} conversation${all.length === 1 ? "" : "s"}`;
  const matched = `, of which ${matches.length || "none"} match ${JSON.stringify(conversation)}`;
  const reason =
    `${held}${conversation === undefined ? "" : matched}. Choose one by its number or title` +
    (listed.length > 0 ? ` (${listed.join(", ")})` : "");
  throw new LogError("several-conversations", reason, { file });
}

function detectKind({ list, document = {} }: Records, file: string): LogKind {
  const records = list.flat().map(fieldsOf);
  const agents = Object.keys(READERS) as Agent[];
  const kind =
    agents.find((agent) => READERS[agent].matches(records, document)) ??
    detectApi(records, document);
  if (kind) return kind;
  const reason = `not a transcript in a format that Windrow knows. It reads ${LOG_KINDS.join(", ")}`;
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
