import type { Entry } from "./entries.js";
import { looseList, looseText, splitOutsideGroups } from "./loose.js";

export function asBoolean(value: unknown): boolean | undefined {
  if (typeof value === "object") return undefined;
  const word = `${value as string}`.trim();
  if (/^(true|yes|on|1)$/i.test(word)) return true;
  return /^(false|no|off|0)$/i.test(word) ? false : undefined;
}

export const isStringList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

/** Text stays as written where YAML sees something else: `[file]`, `1.10`, `{name}`. */
export function asText({ value, raw }: Entry): string {
  if (typeof value === "string") return value.trim();
  if (value === null) return "";
  if (isStringList(value) && !raw.trimStart().startsWith("[")) return value.join(" ");
  return raw ? looseText(raw.replace(/\s#\s.*/g, "")) : JSON.stringify(value);
}

/** A list however it is written. Undefined where it cannot be read. */
export function asList(entry: Entry, separator: RegExp): string[] | undefined {
  const { value, raw, recovered } = entry;
  if (recovered) return looseList(raw, separator);
  if (value === null) return [];
  if (typeof value === "string") return looseList(value, separator);
  if (!Array.isArray(value)) return undefined;
  const items = value.filter((item) => item !== null);
  // YAML cuts `[Bash(a, b)]` at the comma, and makes a map of `- Bash(a: b)`.
  if (isStringList(items) && items.every(isBalanced)) {
    return items.flatMap((item) => splitOutsideGroups(item, /,/));
  }
  return raw ? looseList(raw, separator) : undefined;
}

export function isBalanced(text: string): boolean {
  return text.split("(").length === text.split(")").length;
}
