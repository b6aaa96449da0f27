// One conversation's JSON Lines file. There is no lock for a killed process to leave behind: every
// writer appends, and the first whole line for a position is the one that counts. A line that was cut
// short, or that came second, stays in the file and is passed over.
import type { FileHandle } from "node:fs/promises";
import { AgentError } from "../errors.js";
import type { LogEvent } from "../log/events.js";
import type { ConversationRef } from "./store.js";

export const FILE_VERSION = 1;
const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** The first line also says whose conversation this is, since the file's name cannot. */
export interface Line extends Partial<ConversationRef> {
  v: number;
  position: number;
  /** Random, so that the writers of two equal events can tell who won. */
  writer: string;
  event: LogEvent;
}

/** What has been learned from the first `scanned` bytes. */
export interface Index {
  scanned: number;
  lines: number;
  /** Where each event's line starts and ends. */
  spans: [number, number][];
  checkpoint: number;
  /** The first line that could not be read since the last that could. */
  unreadable?: number | undefined;
}

export const emptyIndex = (): Index => ({ scanned: 0, lines: 0, spans: [], checkpoint: 0 });

const decoder = new TextDecoder();

function parseLine(bytes: Uint8Array): Line | undefined {
  try {
    const line = JSON.parse(decoder.decode(bytes)) as Line;
    return line.v > FILE_VERSION || (line.position >= 0 && line.event.type) ? line : undefined;
  } catch {
    return undefined;
  }
}

/** Each line between two offsets, with its newline if it has one. */
async function* linesOf(file: FileHandle, start: number, end: number): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  for (let offset = start; offset < end;) {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - offset));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
    if (bytesRead === 0) break;
    offset += bytesRead;
    let rest = buffer.subarray(0, bytesRead);
    for (let cut; (cut = rest.indexOf(NEWLINE) + 1); rest = rest.subarray(cut), pieces = []) {
      yield Buffer.concat([...pieces, rest.subarray(0, cut)]);
    }
    if (rest.length > 0) pieces.push(rest);
  }
  if (pieces.length > 0) yield Buffer.concat(pieces);
}

/** Extends `index` up to `size` bytes, and gives each line that counts. */
export async function* scan(
  file: FileHandle,
  path: string,
  index: Index,
  size: number,
): AsyncGenerator<Line> {
  for await (const bytes of linesOf(file, index.scanned, size)) {
    const line = parseLine(bytes);
    const isEnded = bytes.at(-1) === NEWLINE;
    // A cut line still starts as ours do. Anything else must not pass for an empty conversation.
    if (!line && index.scanned === 0 && !/^(\s*$|\{("|\s*$)|\0+\s*$)/.test(decoder.decode(bytes))) {
      throw new AgentError("damaged_log", `${path}:1: this is not a conversation's log in UTF-8.`);
    }
    if (!line && bytes.includes("}\r{")) {
      throw new AgentError("damaged_log", `${path}: its lines end in CR. Save it with LF or CRLF.`);
    }
    // Its writer may still be at work.
    if (!line && !isEnded) return;
    const number = index.lines + 1;
    if (line && line.v > FILE_VERSION) {
      const advice = "Upgrade @windrow/agent-runtime to open it.";
      throw new AgentError("newer_log", `${path}:${number} has version ${line.v}. ${advice}`);
    }
    if (line && line.position > index.spans.length) {
      const place = `${path}:${index.unreadable ?? number}`;
      const advice = "Restore the line, or cut the file off before it.";
      const fault = `event ${index.spans.length} is damaged or missing`;
      throw new AgentError("damaged_log", `${place}: ${fault}. ${advice}`);
    }
    const start = index.scanned;
    index.scanned += bytes.length;
    if (isEnded) index.lines++;
    if (!line && bytes.toString().trim()) index.unreadable ??= number;
    if (line?.position !== index.spans.length) continue;
    index.unreadable = undefined;
    index.spans.push([start, index.scanned]);
    if (line.event.type === "checkpoint") index.checkpoint = line.position;
    yield line;
  }
}

export async function readEvents(
  file: FileHandle,
  path: string,
  { spans }: Index,
  from: number,
  to = Infinity,
): Promise<LogEvent[]> {
  const wanted = spans.slice(from, to);
  const events: LogEvent[] = [];
  for await (const bytes of linesOf(file, wanted[0]?.[0] ?? 0, wanted.at(-1)?.[1] ?? 0)) {
    const line = parseLine(bytes);
    if (line?.position === from + events.length) events.push(line.event);
  }
  if (events.length === wanted.length) return events;
  throw new AgentError("damaged_log", `${path} was rewritten while it was in use.`);
}

export async function endsInNewline(file: FileHandle, size: number): Promise<boolean> {
  const { buffer } = await file.read(Buffer.alloc(1), 0, 1, size - 1);
  return buffer[0] === NEWLINE;
}

/** The ids at the start of a file that cannot be read as a log. */
export async function salvageOwner(file: FileHandle): Promise<ConversationRef | undefined> {
  const { buffer, bytesRead } = await file.read({ position: 0 });
  const ids = /"tenantId":("(?:[^"\\]|\\.){1,4000}"),"conversationId":("(?:[^"\\]|\\.){1,4000}")/;
  const found = ids.exec(decoder.decode(buffer.subarray(0, bytesRead)));
  try {
    return JSON.parse(`{${found?.[0]}}`) as ConversationRef;
  } catch {
    return undefined;
  }
}
