// Readers for values that YAML rejects or misreads, and for lists written as one string.

const QUOTES = "\"'“”‘’";

/** The text as written, on one line, without the quotes that were meant to enclose it. */
export function looseText(raw: string): string {
  const [first = "", ...rest] = raw.split("\n").map((line) => line.trim());
  const isBlock = /^[|>][-+\d]{0,2}$/.test(first);
  if (isBlock && first.startsWith("|")) return rest.join("\n").trim();
  while (/^(# |$)/.test(rest.at(-1) ?? "end")) rest.pop();
  const text = (isBlock ? rest : [first, ...rest]).filter(Boolean).join(" ");
  return isBlock ? text : unquote(text);
}

function unquote(text: string): string {
  const [open = ""] = text;
  if (open !== '"' && open !== "'") return text;
  const inner = text.slice(1);
  const closes = /["']$/.test(inner);
  // In `"Quick" fixes for bugs`, the quotes belong to the text.
  const firstClose = inner.search(open === '"' ? /(?<![\\\s])"(?!\w)/ : /(?<![\\\s])'(?!\w)/);
  const reopens = inner.search(open === '"' ? /\s\\?"/ : /\s\\?'/);
  const closesEarly = firstClose >= 0 && firstClose < inner.length - 1;
  if (closesEarly && (reopens < 0 ? !closes : firstClose < reopens)) return text;
  const unescaped = (closes ? inner.slice(0, -1) : inner).replaceAll(`\\${open}`, open);
  return open === "'" ? unescaped.replaceAll("''", "'") : unescaped;
}

/** Cuts at separators outside parentheses, braces and quoted items. */
export function splitOutsideGroups(text: string, separator: RegExp): string[] {
  const items: string[] = [];
  let start = 0;
  let depth = 0;
  let blank = true;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (depth === 0 && separator.test(char)) {
      items.push(text.slice(start, at));
      start = at + 1;
      blank = true;
      continue;
    }
    if (blank && (char === '"' || char === "'")) at = Math.max(at, text.indexOf(char, at + 1));
    else if (char === "(" || char === "{") depth++;
    else if (char === ")" || char === "}") depth = Math.max(0, depth - 1);
    blank &&= char === " ";
  }
  items.push(text.slice(start));
  return items.map((item) => item.trim()).filter(Boolean);
}

/**
 * The items of `a, b`, `[a, b]` or lines of `- a`, however they are quoted. `separator` applies to
 * the first form only. Undefined where a bracket never closes.
 */
export function looseList(raw: string, separator: RegExp): string[] | undefined {
  const lines = raw
    .split("\n")
    .map((line) => line.replace(/(^|\s)#(\s.*|$)/, "").trim())
    .filter(Boolean);
  if (/^[|>][-+]?$/.test(lines[0] ?? "")) lines.shift();
  const isBulleted = lines.some((line) => line.startsWith("-"));
  const text = lines.map((line) => line.replace(/^- */, "")).join("\n");
  const isBracketed = text.startsWith("[") && text.endsWith("]");
  if (text.startsWith("[") && !text.includes("]")) return undefined;
  const items = splitOutsideGroups(
    isBracketed ? text.slice(1, -1) : text,
    isBracketed || isBulleted ? /[,\n]/ : separator,
  );
  return items.flatMap((item) => splitOutsideGroups(stripQuotes(item), /,/));
}

function stripQuotes(item: string): string {
  const start = QUOTES.includes(item.charAt(0)) ? 1 : 0;
  return item.slice(start, QUOTES.includes(item.at(-1) ?? " ") ? -1 : undefined);
}
