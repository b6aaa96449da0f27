import type { Report } from "../types.js";
import type { Block } from "./block.js";
import { fieldOf, isProse } from "./keys.js";
import { looseText } from "./loose.js";
import { isMap, readYaml } from "./yaml.js";

/** One top-level key of a header. */
export interface Entry {
  key: string;
  line: number;
  /** Everything after the colon, as written. Empty where the header is not laid out by line. */
  raw: string;
  /** What YAML makes of `raw`, or its text where YAML rejects it. */
  value: unknown;
  recovered: boolean;
}

type Source = Pick<Entry, "key" | "line" | "raw">;

const KEY = /^(["']?)([\p{L}\p{N}_$][\p{L}\p{N}_$.-]*)\1[ \t]*:(?=\s|$)/u;
// Only for keys that we know: indented, with spaces inside, with none after the colon, or with `=`.
const SLOPPY_KEY = /^\s*(["']?)([a-z]+(?:[-_ ][a-z]+){0,2})\1[ \t]*[:=：]/i;
const COLONLESS_KEY = /^()((?:dis)?allowed[-_]?tools)(?=\s|$)/i;

/** Reads a header as YAML or, where it is not valid, one key at a time. */
export function readEntries({ header, line }: Block, report: Report): Entry[] {
  const lines = dedent(header.split("\n"));
  if (lines.every(isBlankOrComment)) return [];
  const whole = readYaml(header);
  const valid = whole.ok && isMap(whole.value) && withSources(whole.value, lines, line);
  if (valid) return valid;

  let reported = false;
  const note: Report = (...diagnostic) => {
    reported = true;
    report(...diagnostic);
  };
  if (!whole.ok && whole.runaway) {
    const message = "runaway YAML aliases: they expand too far, so none is followed";
    note("error", "runaway_aliases", line + whole.line, message);
  }
  const entries = cut(lines, line, note)
    .flatMap(splitOffIndentedKeys)
    .map((source) => recover(source, note));
  if (!reported) {
    const [at, reason] = whole.ok ? [0, "expected key: value"] : [whole.line, whole.reason];
    report("warning", "invalid_yaml", line + at, `not valid YAML (${reason}); read key by key`);
  }
  return entries;
}

/** Undefined where a stray quote or bracket made YAML swallow one of our keys. */
function withSources(
  map: Record<string, unknown>,
  lines: string[],
  firstLine: number,
): Entry[] | undefined {
  const sources = cut(lines, firstLine);
  if (sources.some(({ key }) => !Object.hasOwn(map, key) && fieldOf(key))) return undefined;
  const byKey = new Map(sources.map((source) => [source.key, source]));
  return Object.entries(map).map(([key, value]) => {
    const { line = firstLine, raw = "" } = byKey.get(key) ?? {};
    return { key, line, raw, value, recovered: false };
  });
}

const isBlankOrComment = (text: string): boolean => /^\s*(#|$)/.test(text);

function dedent(lines: string[]): string[] {
  const indent = /^\s*/.exec(lines.find((text) => !isBlankOrComment(text)) ?? "")?.[0];
  if (!indent) return lines;
  return lines.map((text) => (text.startsWith(indent) ? text.slice(indent.length) : text));
}

function knownKey(text: string): RegExpExecArray | undefined {
  const match = SLOPPY_KEY.exec(text) ?? COLONLESS_KEY.exec(text);
  // "Context: …" opens the examples that agents' descriptions are full of.
  const isExample = match?.[2] === "Context" && !/^\W*Context\W+fork\W*$/i.test(text);
  return match && fieldOf(match[2] ?? "") && !isExample ? match : undefined;
}

function sourceAt(match: RegExpExecArray, line: number): Source {
  return { key: match[2] ?? "", line, raw: match.input.slice(match[0].length) };
}

/** Cuts a header at each line that starts a key. */
function cut(lines: string[], firstLine: number, report?: Report): Source[] {
  const sources: Source[] = [];
  let current: Source | undefined;
  let inExample = false;
  for (const [index, text] of lines.entries()) {
    const indented = /^\s/.test(text);
    const isText: boolean =
      inExample || Boolean(report && current && continuesProse(current, text));
    const key = indented ? undefined : ((isText ? null : KEY.exec(text)) ?? knownKey(text));
    if (key) {
      current = sourceAt(key, firstLine + index);
      sources.push(current);
      inExample = false;
    } else if (current && (indented || /^([-#\]}"']|$)/.test(text) || runsOn(current))) {
      current.raw += `\n${text}`;
    } else if (!isBlankOrComment(text)) {
      const message = "this line is not `key: value` and is ignored; is a closing --- missing?";
      report?.("error", "stray_line", firstLine + index, message);
      if (current) current.raw += "\n";
    }
    if (report && current && isProse(fieldOf(current.key)) && text.includes("example>")) {
      inExample = text.lastIndexOf("<example>") > text.lastIndexOf("</example>");
    }
  }
  return sources;
}

/** Among lower-case keys, "Examples:" or a line of dialogue goes on with a broken description. */
function continuesProse({ key }: Source, text: string): boolean {
  const isSentence = /^(\p{Lu}|user:|assistant:)/u.test(text);
  return isSentence && /^[a-z]/.test(key) && isProse(fieldOf(key));
}

/** Whether an unindented line belongs to this value: prose and lists are often wrapped that way. */
function runsOn({ key, raw }: Source): boolean {
  const field = fieldOf(key);
  return isProse(field) || (!raw.endsWith("\n") && /Tools$|^paths$/.test(field ?? ""));
}

/** A key indented by mistake would otherwise vanish into the value above it. */
function splitOffIndentedKeys(source: Source): Source[] {
  const [first = "", ...rest] = source.raw.split("\n");
  const opensBlock = /^\s*([|>&#{]|$)/.test(first);
  if (opensBlock || !rest.some(knownKey) || readValue(source.raw).ok) return [source];
  let current = { ...source, raw: first };
  const sources = [current];
  for (const [index, text] of rest.entries()) {
    const key = knownKey(text);
    if (key) sources.push((current = sourceAt(key, source.line + index + 1)));
    else current.raw += `\n${text}`;
  }
  return sources;
}

function readValue(raw: string): { ok: true; value: unknown } | { ok: false; reason: string } {
  const result = readYaml(`value: ${raw.replace(/^[^\S\n]+/, "")}\n`);
  if (!result.ok) return result;
  const values = Object.values(result.value as object) as unknown[];
  return values.length === 1 ? { ok: true, value: values[0] } : { ok: false, reason: "bad indent" };
}

function recover({ key, line, raw }: Source, report: Report): Entry {
  const alone = readValue(raw);
  if (alone.ok) return { key, line, raw, value: alone.value, recovered: false };
  const message = `the value of "${key}" is not valid YAML (${alone.reason}); read as written`;
  report("warning", "invalid_yaml", line, message);

  // Nested values mostly break on tabs, or on a key such as `*: deny`.
  const repaired = raw
    .replace(/\n[ \t\u00a0]+/g, (indent) => indent.replace(/[\t\u00a0]/g, "  "))
    .replace(/^( +)(\*[^:"\n]*):(?= )/gm, '$1"$2":');
  const retry = repaired === raw ? alone : readValue(repaired);
  if (retry.ok) return { key, line, raw, value: retry.value, recovered: false };
  return { key, line, raw, value: looseText(raw), recovered: true };
}
