// JSON text in and out, with the digits of long integers. It needs nothing from Node.
import { readBytes } from "../bytes.js";

/** An integer that a JavaScript number would round, such as a 64-bit id. */
class LongInteger {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  /** Node 20 cannot write a number from its digits, so there `JSON.stringify` gives a string. */
  toJSON(): unknown {
    return (JSON as { rawJSON?: (text: string) => unknown }).rawJSON?.(this.digits) ?? this.digits;
  }

  toString(): string {
    return this.digits;
  }
}

/** What one pass over JSON text finds outside its strings. The text need not be valid. */
export interface Outline {
  /** Where it first nests deeper than the limit. The pass stops there. */
  tooDeepAt?: number;
  /** The end of each outermost object or array. */
  ends: number[];
  longIntegers: { start: number; digits: string }[];
}

export function outline(json: string, maxDepth = Infinity): Outline {
  const found: Outline = { ends: [], longIntegers: [] };
  const tokens = /["[\]{}]|[-\d][-+.\deE]*/g;
  let depth = 0;
  for (let match = tokens.exec(json); match; match = tokens.exec(json)) {
    const { 0: token, index: start } = match;
    if (token === '"') {
      tokens.lastIndex = endOfString(json, start);
    } else if (token === "]" || token === "}") {
      if (--depth === 0) found.ends.push(start + 1);
    } else if (token === "[" || token === "{") {
      if (++depth > maxDepth) return { ...found, tooDeepAt: start };
    } else if (/^-?\d{16,}$/.test(token) && String(Number(token)) !== token) {
      found.longIntegers.push({ start, digits: token });
    }
  }
  return found;
}

function endOfString(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); end >= 0; end = json.indexOf('"', end + 1)) {
    if (!isEscaped(json, end)) return end + 1;
  }
  return json.length;
}

export function isEscaped(json: string, at: number): boolean {
  let backslashes = 0;
  while (json[at - backslashes - 1] === "\\") backslashes++;
  return backslashes % 2 === 1;
}

/**
 * As `JSON.parse`, but an integer that it would round keeps its digits: in an object that
 * `stringifyJson` writes back, or in whatever `readLong` makes of them.
 */
export function parseJson(json: string, readLong?: (digits: string) => unknown): unknown {
  return parseOutlined(json, outline(json), readLong);
}

export function parseOutlined(
  json: string,
  { longIntegers } = outline(json),
  readLong = (digits: string): unknown => new LongInteger(digits),
): unknown {
  const value: unknown = JSON.parse(json);
  if (longIntegers.length === 0) return value;

  // Each passes through the parser as a string, behind a mark that no file can foresee.
  const mark = crypto.randomUUID();
  let marked = "";
  let copied = 0;
  for (const { start, digits } of longIntegers) {
    marked += `${json.slice(copied, start)}"${mark}${digits}"`;
    copied = start + digits.length;
  }
  return JSON.parse(marked + json.slice(copied), (_, held: unknown) =>
    typeof held === "string" && held.startsWith(mark) ? readLong(held.slice(mark.length)) : held,
  );
}

/** As `JSON.stringify`, but long integers are written as the numbers they were, and bytes as base64. */
export function stringifyJson(value: unknown, indent?: number): string {
  let mark: string | undefined;
  function markLong(this: Record<string, unknown>, key: string, held: unknown): unknown {
    const original = this[key];
    // The Bedrock format makes bytes for its SDK, and a JSON body has base64 in their place.
    if (original instanceof Uint8Array) return readBytes(original).data;
    return original instanceof LongInteger
      ? (mark ??= crypto.randomUUID()) + original.digits
      : held;
  }
  const json = JSON.stringify(value, markLong, indent);
  return mark ? json.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") : json;
}
