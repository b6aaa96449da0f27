// Parsing and writing JSON again would round long numbers and reorder numeric keys. So what was not
// edited is copied from the client's own text.
import { isRecord, parseJson, type Fields } from "./json.js";

export interface JsonBody {
  fields: Fields;
  /** The text of `edited`. A field or list item that is still the parsed one keeps its spelling. */
  write: (edited: Fields) => string;
}

/** A Unicode noncharacter, which marks a long integer while it travels as a string. */
const MARK = "\ufdd0";
const MARKED = /(?<!\\)"(-?\d+)\ufdd0"|\ufdd0/g;

export function readJsonBody(original: string): JsonBody | undefined {
  const plain = parseJson(original);
  if (!isRecord(plain)) return undefined;
  const text = quoteLongIntegers(original);
  const fields = text === original ? plain : (JSON.parse(text) as Fields);

  function write(edited: Fields): string {
    const spellings = findSpellings(text);
    const members = Object.entries(edited).flatMap(([name, value]) => {
      if (value === undefined) return [];
      return `${JSON.stringify(name)}:${respell(value, fields[name], spellings.get(name))}`;
    });
    const written = `{${members.join(",")}}`;
    return text === original ? written : written.replace(MARKED, "$1");
  }
  return { fields, write };
}

interface Spelling {
  whole: string;
  items: string[];
}

function respell(value: unknown, parsed: unknown, spelling: Spelling | undefined): string {
  if (spelling && value === parsed) return spelling.whole;
  if (!Array.isArray(value) || !Array.isArray(parsed)) return JSON.stringify(value);
  const known = new Map(parsed.map((item, index) => [item as unknown, spelling?.items[index]]));
  return `[${value.map((item) => known.get(item) ?? JSON.stringify(item)).join(",")}]`;
}

/** The text of each field of a valid JSON object, and of each item of those that are lists. */
function findSpellings(text: string): Map<string, Spelling> {
  const spellings = new Map<string, Spelling>();
  let [depth, nameStart, valueStart, itemStart] = [0, 0, 0, 0];
  let items: string[] = [];
  for (let at = 0; at < text.length; at++) {
    const sign = text[at];
    if (sign === '"') at = closingQuote(text, at);
    else if (sign === ":" && depth === 1) valueStart = at + 1;
    else if (sign === "{" || sign === "[") {
      depth++;
      if (depth === 1) nameStart = at + 1;
      if (depth === 2) itemStart = at + 1;
    } else if (sign === "," || sign === "}" || sign === "]") {
      if (depth === 2) {
        items.push(text.slice(itemStart, at));
        itemStart = at + 1;
      } else if (depth === 1 && valueStart > nameStart) {
        const name = JSON.parse(text.slice(nameStart, valueStart - 1)) as string;
        spellings.set(name, { whole: text.slice(valueStart, at), items });
        [nameStart, items] = [at + 1, []];
      }
      if (sign !== ",") depth--;
    }
  }
  return spellings;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); ; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
}

/** An id in a tool call must keep its digits, even in a message that compaction edits. */
function quoteLongIntegers(text: string): string {
  if (!/\d{16}/.test(text) || text.includes(MARK)) return text;
  const token = /"|-?\d[\d.e+-]*/gi;
  let [quoted, copied] = ["", 0];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [found] = match;
    if (found === '"') token.lastIndex = closingQuote(text, match.index) + 1;
    else if (/^-?\d+$/.test(found) && !Number.isSafeInteger(Number(found))) {
      quoted += `${text.slice(copied, match.index)}"${found}${MARK}"`;
      copied = token.lastIndex;
    }
  }
  return copied === 0 ? text : quoted + text.slice(copied);
}
