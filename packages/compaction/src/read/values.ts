import { parseContainer } from "../json.js";
import { head, oneLine, tail, wordsOf } from "../text.js";

/** A value up to this long is kept whole. A longer one is prose, of which the opening and ids will do. */
const VALUE_LENGTH = 100;
const MOST_VALUES = 400;
const MOST_DEPTH = 5;

const NAMING_WORD = /^(?:ids?|uuid|number|no|ref|reference|code|key|url|tracking|confirmation)$/;
const OUTCOME_WORD = /^(?:status|state|amount|total|price|currency|result|error|name|date|eta)$/;
/** A word with digits in it, such as `RF-20931` or `re_3Nk8`, that is long enough to be an id. */
const IDENTIFIER =
  /(?<![\w-])(?=(?:[A-Za-z_#-]{0,40}\d){2})(?:[A-Za-z#][\w-]{5,63}|\d\w{5,63})(?![\w-])/g;

interface Value {
  text: string;
  /** Lower is kept first. */
  rank: number;
}

function collect(value: unknown, path: string[], found: Value[]): void {
  if (value === null || value === "" || found.length >= MOST_VALUES) return;
  if (typeof value !== "object") {
    const whole = typeof value === "string" ? value : JSON.stringify(value);
    const text = valuesOfText(whole, VALUE_LENGTH);
    const words = wordsOf(path.at(-1) ?? "");
    const names = words.some((word) => NAMING_WORD.test(word));
    const tells = words.some((word) => OUTCOME_WORD.test(word));
    const weight = whole.length > VALUE_LENGTH ? 4 : names ? 0 : tells ? 1 : 2;
    const key = oneLine(path.slice(-2).join("."), 60);
    const shown = /[,=()]/.test(text) ? `"${text}"` : text;
    found.push({ text: key ? `${key}=${shown}` : shown, rank: weight + path.length * 0.9 });
  } else if (path.length < MOST_DEPTH) {
    // A few items show what a list is of; they must not crowd out the fields after it.
    if (Array.isArray(value)) for (const item of value.slice(0, 5)) collectItem(item, path, found);
    else for (const [key, inner] of Object.entries(value)) collect(inner, [...path, key], found);
  }
}

function collectItem(item: unknown, path: string[], found: Value[]): void {
  if (!Array.isArray(item)) collect(item, path, found);
}

function valuesOfText(text: string, length: number): string {
  const whole = oneLine(text, length);
  if (!whole.endsWith("…")) return whole;
  const start = oneLine(text, Math.floor(length * 0.4));
  const found = `${head(text, 2000)} ${tail(text, 500)}`.match(IDENTIFIER) ?? [];
  const ids = [...new Set(found)].filter((id) => !start.includes(id));
  return oneLine([start, ...ids.slice(0, 4)].join(" "), length);
}

/** The short values of an input or a result on one line of about `length`, ids before the rest. */
export function shortValues(text: string, length: number): string {
  const parsed = parseContainer(text);
  if (!parsed) return valuesOfText(text, length);
  const found: Value[] = [];
  collect(parsed, [], found);
  const kept = new Set<Value>();
  let used = 0;
  for (const value of found.toSorted((a, b) => a.rank - b.rank)) {
    if (used + value.text.length > length) continue;
    kept.add(value);
    used += value.text.length + 2;
  }
  return found.flatMap((value) => (kept.has(value) ? [value.text] : [])).join(", ");
}
