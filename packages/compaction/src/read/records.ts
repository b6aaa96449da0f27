// JSON as lines of `key=value`, which cost about half its tokens and can be kept one at a time.
import { isRecord } from "../json.js";
import { ENCODED_BLOB } from "../opaque.js";
import { oneLine } from "../text.js";

/** A longer text is prose, and gets lines of its own. */
const SHORT_VALUE = 100;
const LINE_LENGTH = 320;
const MOST_DEPTH = 8;

const isContainer = (value: unknown): value is object =>
  typeof value === "object" && value !== null;

function scalar(value: unknown, length: number): string {
  if (typeof value !== "string") return String(value);
  const text = ENCODED_BLOB.test(value) ? "…" : oneLine(value, length);
  return /^$|[,=()[\]{}]/.test(text) ? `"${text}"` : text;
}

/** `value` on one line, which may stop short with an ellipsis once it has passed `length`. */
function spelled(value: unknown, length: number, valueLength: number, depth = 0): string {
  if (!isContainer(value)) return scalar(value, valueLength);
  if (depth > MOST_DEPTH) return "…";
  const isList = Array.isArray(value);
  const items: string[] = [];
  let used = 0;
  for (const [key, inner] of Object.entries(value)) {
    if (used > length) {
      items.push("…");
      break;
    }
    if (inner === null && !isList) continue;
    const item =
      (isList ? "" : `${oneLine(key, 60)}=`) +
      spelled(inner, length - used, valueLength, depth + 1);
    items.push(item);
    used += item.length + 2;
  }
  return depth === 0
    ? items.join(", ")
    : isList
      ? `[${items.join(", ")}]`
      : `{${items.join(", ")}}`;
}

/** A call's arguments. The short ones come first, so that a cut spares its ids and amounts. */
export function argumentLine(value: object, length: number): string {
  if (Array.isArray(value)) return spelled(value, length, length);
  const fields = Object.entries(value).map(([key, inner]) =>
    spelled({ [key]: inner as unknown }, length, length),
  );
  const isShort = (field: string): boolean => field.length <= SHORT_VALUE;
  return [...fields.filter(isShort), ...fields.filter((field) => !isShort(field))]
    .filter(Boolean)
    .join(", ");
}

/** Whether `value` reads well inside the line of the record that holds it. */
function isInline(value: unknown, depth = 0): boolean {
  if (typeof value === "string") return value.length <= SHORT_VALUE;
  if (!isContainer(value)) return true;
  const inner = Object.values(value);
  return depth === 0 && inner.length <= 8 && inner.every((item) => isInline(item, 1));
}

function packed(fields: readonly string[], indent: string, label: string): string[] {
  const lines: string[] = [];
  for (const field of fields) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + field.length < LINE_LENGTH)
      lines[lines.length - 1] = `${last}, ${field}`;
    // The rest of a long record stands under its start, which says whose fields they are.
    else lines.push(last === undefined ? indent + label + field : `${indent} ${field}`);
  }
  return lines;
}

function addRecords(value: unknown, key: string, depth: number, lines: string[]): void {
  const indent = " ".repeat(depth);
  const label = key && `${oneLine(key, 60)}: `;
  if (!isContainer(value) || depth > MOST_DEPTH) {
    const text =
      typeof value === "string" && !ENCODED_BLOB.test(value)
        ? value
        : spelled(value, 0, 0, Infinity);
    const own = text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    for (const [index, line] of own.entries())
      lines.push(indent + (index === 0 ? label : "") + line);
    return;
  }
  const isList = Array.isArray(value);
  const fields: string[] = [];
  const nested: [string, unknown][] = [];
  for (const [name, inner] of Object.entries(value)) {
    if (inner === null) continue;
    if (isList ? !isRecord(inner) && isInline(inner) : isInline(inner)) {
      fields.push(spelled(isList ? [inner] : { [name]: inner as unknown }, Infinity, SHORT_VALUE));
    } else nested.push([isList ? key : name, inner]);
  }
  for (const line of packed(fields, indent, label)) lines.push(line);
  const isNamed = fields.length > 0 && !isList;
  for (const [name, inner] of nested) {
    const path = isNamed || isList || !key ? name : `${key.split(".").at(-1)}.${name}`;
    addRecords(inner, path, isNamed ? depth + 1 : depth, lines);
  }
}

/** A line for each record, indented under the record that holds it. */
export function recordLines(value: object): string[] {
  const lines: string[] = [];
  // Lists inside lists add no indent, so their depth is bounded here.
  const isShallow = (inner: unknown, depth: number): boolean =>
    !isContainer(inner) ||
    (depth < 64 && Object.values(inner).every((item) => isShallow(item, depth + 1)));
  if (!isShallow(value, 0)) return [spelled(value, LINE_LENGTH, SHORT_VALUE)];
  addRecords(value, "", 0, lines);
  return lines;
}

/** Whether it is a line of JSON's, or a record that an outline has put on one line. */
export function isRecordLine(line: string): boolean {
  return (
    /^[ …]{0,12}(?:[\w.]{1,120}: )?\w{1,60}=/.test(line) || / ⏎ (?:[\w -]{1,60}: |<)/.test(line)
  );
}
