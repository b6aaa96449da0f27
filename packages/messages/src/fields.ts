// Checks by hand, because every message of a long history is read before every step. The path to
// a field is built only while an error travels up.
import { FormatError } from "./errors.js";

export type Fields = Record<string, unknown>;

class Malformed extends Error {
  path: string;

  constructor(path: string, reason: string) {
    super(reason);
    this.path = path;
  }

  /** It never leaves this package, so no other installed copy can have made it. */
  static isInstance(error: unknown): error is Malformed {
    return error instanceof Malformed;
  }
}

export function fail(path: string, reason: string): never {
  throw new Malformed(path, reason);
}

export function expected(path: string, wanted: string, value: unknown): never {
  if (value === undefined) fail(path, `is missing: it must be ${wanted}`);
  const kind = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
  fail(path, `must be ${wanted} (found: ${kind})`);
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function object(value: unknown, path: string): Fields {
  return isFields(value) ? value : expected(path, "an object", value);
}

export function string(value: unknown, path: string): string {
  return typeof value === "string" ? value : expected(path, "a string", value);
}

export function boolean(value: unknown, path: string): boolean {
  return typeof value === "boolean" ? value : expected(path, "true or false", value);
}

/** Looks `value` up in `table`, whose keys are all that the field may hold. */
export function oneOf<T>(value: unknown, path: string, table: Record<string, T>): T {
  if (typeof value === "string" && Object.hasOwn(table, value)) return table[value] as T;
  fail(path, `must be one of ${Object.keys(table).join(", ")}`);
}

/** Reads a list of objects. */
export function each<T>(list: unknown, path: string, read: (item: Fields) => T): T[] {
  if (!Array.isArray(list)) expected(path, "an array", list);
  const items: T[] = [];
  try {
    for (const item of list) items.push(read(object(item, "")));
  } catch (error) {
    if (Malformed.isInstance(error)) {
      error.path = `${path}[${items.length}]${error.path && "."}${error.path}`;
    }
    throw error;
  }
  return items;
}

/** Runs a format's reader, and turns a failed check into a `FormatError`. */
export function readAs<T>(format: string, message: unknown, read: (message: Fields) => T): T {
  try {
    return read(object(message, ""));
  } catch (error) {
    if (!Malformed.isInstance(error)) throw error;
    const subject = error.path ? `"${error.path}"` : "it";
    throw new FormatError(`Not a valid ${format} message: ${subject} ${error.message}.`, {
      field: error.path || undefined,
    });
  }
}

export function toJson(value: unknown, path: string): string {
  try {
    return JSON.stringify(value) ?? "";
  } catch {
    fail(path, "cannot be written as JSON: it is circular, too deep or holds a bigint");
  }
}

/** The value of JSON text, or `undefined` for any other text. */
export function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A call's input for an API that takes only objects. Anything else is wrapped as `{ input }`. */
export function inputObject(input: string): Fields {
  const value = fromJson(input);
  if (isFields(value)) return value;
  return input.trim() === "" ? {} : { input: value ?? input };
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}
