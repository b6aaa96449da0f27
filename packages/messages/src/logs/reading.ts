import type { z } from "zod";
import { FormatError } from "../errors.js";
import { isFields, type Fields } from "../fields.js";
import type { Format } from "../format.js";
import type { Message } from "../message.js";
import { outline, parseOutlined, stringifyJson } from "./json-text.js";
import { MAX_DEPTH } from "./limits.js";
import { LogError, type Place } from "./log-error.js";

/** One record of a file, and where it stands. */
export interface Entry extends Place {
  value: unknown;
}

export { isFields, type Fields };

export interface Conversation {
  /** The API that `messages` belong to. */
  format: Format<unknown>;
  messages: unknown[];
  /** The system prompt, where the API keeps it apart from the messages. */
  system?: unknown;
  tools?: unknown[];
  /** The whole request, where the file was one. One of its fields is `messages` itself. */
  body?: Fields;
}

/** Reads one agent's log. `document` is the file's one object, or empty where it is a list. */
export interface LogReader {
  /** The fields in which such a document keeps its list of records. */
  lists?: string[];
  /** For a file that keeps no plain list: each conversation in `value`, as a document that does. */
  unpack?(value: Fields): Fields[] | undefined;
  /** True only on a sign that no other format shows. A file that no reader claims is refused. */
  matches(records: Fields[], document: Fields): boolean;
  read(entries: Entry[], reading: Reading, document: Fields): Conversation;
}

/** The fields of `value`, or none: for looking at a shape before it is checked. */
export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function numberOf(value: unknown): number {
  return typeof value === "number" ? value : 0;
}

/** The items of a list, as fields. Anything else has none. */
export function listFields(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

/** A record that is a list, as one record for each of its items. */
export function flattenEntry(entry: Entry): Entry[] {
  return [entry.value].flat().map((value) => ({ ...entry, value }));
}

/** The value of JSON that a log keeps in a string. Any other value comes back as it is. */
export function decode(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const shape = outline(value, MAX_DEPTH);
  try {
    return shape.tooDeepAt === undefined ? parseOutlined(value, shape) : value;
  } catch {
    return value;
  }
}

/** Text as it is, and any other value as JSON. */
export function encode(value: unknown): string {
  return typeof value === "string" ? value : value == null ? "" : stringifyJson(value);
}

/** Those of `keys` that have a value. Logs add fields of their own, which an API would refuse. */
export function pick(fields: Fields, keys: readonly string[]): Fields {
  return Object.fromEntries(keys.filter((k) => fields[k] != null).map((k) => [k, fields[k]]));
}

const MAX_NAMES_LISTED = 8;

/** The reading of one file: its name, for errors, and what there is to warn of. */
export class Reading {
  readonly file: string;
  readonly #warnings: string[] = [];
  readonly #tallies = new Map<string, Map<string, number>>();

  constructor(file: string) {
    this.file = file;
  }

  /** Checks a record, or a `value` within it, and throws a `LogError` with the record's place. */
  parse<T>(schema: z.ZodType<T>, { value: record, ...place }: Entry, value = record): T {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    const reason = [issue?.path.join("."), issue?.message.replace(/^Invalid input: /, "")];
    const details = { file: this.file, ...place, cause: result.error };
    throw new LogError("invalid-record", reason.filter(Boolean).join(": "), details);
  }

  /** Has the format read a message, so that a refusal names the record that it came from. */
  read(format: Format<unknown>, message: unknown, { line, index }: Place): Message {
    try {
      return format.read(message);
    } catch (cause) {
      if (!(cause instanceof FormatError)) throw cause;
      throw new LogError("invalid-record", cause.message, { file: this.file, line, index, cause });
    }
  }

  warn(warning: string): void {
    this.#warnings.push(warning);
  }

  /** Counts one more `name` in the warning that opens with `heading`. */
  tally(heading: string, name: string, count = 1): void {
    if (count === 0) return;
    const counts = this.#tallies.get(heading) ?? new Map<string, number>();
    this.#tallies.set(heading, counts.set(name, (counts.get(name) ?? 0) + count));
  }

  leaveOut(name: string, count = 1): void {
    this.tally("Left out", name, count);
  }

  unknown(what: "record" | "part", type: unknown): void {
    this.tally(`Left out ${what}s of unknown type`, typeName(type));
  }

  warnings(): string[] {
    const tallies = [...this.#tallies].map(([heading, counts]) => {
      const listed = [...counts].slice(0, MAX_NAMES_LISTED).map(([name, n]) => `${name} (${n})`);
      const others = [...counts.values()].slice(MAX_NAMES_LISTED).reduce((a, b) => a + b, 0);
      return `${heading}: ${listed.join(", ")}${others ? `, others (${others})` : ""}.`;
    });
    return [...this.#warnings, ...tallies];
  }
}

export function typeName(type: unknown): string {
  return typeof type === "string" ? JSON.stringify(type.slice(0, 40)) : "no type";
}
