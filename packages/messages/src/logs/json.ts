import { couldContinue, describeFault, faultOffset, isCutOff } from "./json-faults.js";
import { isEscaped, outline, parseOutlined } from "./json-text.js";
import { MAX_DEPTH } from "./limits.js";
import { LogError } from "./log-error.js";
import { fieldsOf, type Entry, type Reading } from "./reading.js";

const OPENS_AS_JSON = /^(?:\{|\[\s*(?:[{[\]]|$))/;
/** Tells a damaged transcript from some other file that happens to open with a bracket. */
const TRANSCRIPT_KEY =
  /["'](?:role|messages|contents|conversations|steps|history|payload|sessionId|parentUuid)["']\s*:/;
const MAX_LINES_NAMED = 10;

/** A stretch of the file, and the line on which it starts. */
interface Stretch {
  json: string;
  line: number;
}

/** The values of a file: one document, one a line, or several one after another, as `jq` prints. */
export function parseValues(source: string, reading: Reading): Entry[] {
  const { file } = reading;
  const text = withoutTrailingNuls(source, reading);
  if (text === "") throw new LogError("empty", "the file is empty", { file });
  if (!OPENS_AS_JSON.test(text.trimStart())) {
    const reason = "not a transcript: expected JSON or JSON Lines, opening with { or [";
    throw new LogError("not-a-transcript", reason, { file });
  }

  const { entries, fault } = isJsonLines(text)
    ? parseLines(text, reading)
    : parseStretch({ json: text, line: 1 }, file);
  if (!fault) return entries;

  const { json, cause } = fault;
  const details = { file, cause, line: fault.line + countBreaks(json, faultOffset(json, cause)) };
  const reason = `invalid JSON: ${describeFault(json, cause)}`;
  throw TRANSCRIPT_KEY.test(text)
    ? new LogError("invalid-json", reason, details)
    : new LogError("not-a-transcript", `not a transcript (${reason})`, details);
}

/** After a power cut, a file system may fill what it had not yet written with NUL bytes. */
function withoutTrailingNuls(text: string, reading: Reading): string {
  let end = text.length;
  while (end > 0 && /[\s\0]/.test(text.charAt(end - 1))) end--;
  if (text.includes("\0", end)) reading.warn("The file ends in NUL bytes, which were skipped.");
  return text.slice(0, end);
}

/** The first line may be cut, so a whole record on the second shows JSON Lines too. */
function isJsonLines(text: string): boolean {
  const [first, second] = splitLines(text);
  if (!first || !second) return false;
  const isWhole = ({ json }: Stretch): boolean => outline(json).ends.at(-1) === json.length;
  if (isWhole(first)) return true;
  // One document may open with {"messages": [ and have a message on each line after it.
  return first.json[0] === "{" && isWhole(second) && !couldContinue(text);
}

interface Parsed {
  entries: Entry[];
  fault?: Stretch & { cause: SyntaxError };
}

/** Parses each outermost value in turn, up to the first that is not JSON. */
function parseStretch({ json: text, line }: Stretch, file: string): Parsed {
  const whole = outline(text, MAX_DEPTH);
  if (whole.tooDeepAt !== undefined) {
    const place = { file, line: line + countBreaks(text, whole.tooDeepAt) };
    throw new LogError("too-deep", `JSON nested deeper than ${MAX_DEPTH} levels`, place);
  }
  const entries: Entry[] = [];
  let start = 0;
  for (const end of new Set([...whole.ends, text.length])) {
    const json = text.slice(start, end);
    try {
      const value = parseOutlined(json, json === text ? whole : undefined);
      entries.push({ value, line: line + countBreaks(json, json.search(/\S/)) });
    } catch (cause) {
      return { entries, fault: { json, line, cause: cause as SyntaxError } };
    }
    line += countBreaks(json, json.length);
    start = end;
  }
  return { entries };
}

/** A line that was cut short is skipped. Any other broken line may be a typing error: a fault. */
function parseLines(text: string, reading: Reading): Parsed {
  const entries: Entry[] = [];
  const cutLines = new Set<number>();
  let unfinishedLine = 0;
  let previousKeys: string[] | undefined;
  for (const stretch of splitLines(text)) {
    const { json, line } = stretch;
    const parsed = parseStretch(stretch, reading.file);
    const { fault } = parsed;
    const isCut = fault !== undefined && (json[0] === "\0" || isCutOff(fault.json, fault.cause));
    // Where the line is valid as far as it goes, its last object may be part of the cut record.
    const keys = isCut ? previousKeys : [];
    const resumed = fault && keys ? findResumed(fault, keys, reading.file) : undefined;
    if (fault && !isCut && !resumed) return parsed;
    for (const entry of [...parsed.entries, ...(resumed ? [resumed] : [])]) entries.push(entry);
    if (fault) cutLines.add(line);
    else previousKeys = Object.keys(fieldsOf(entries.at(-1)?.value));
    unfinishedLine = isCut && !resumed ? line : 0;
  }
  if (cutLines.size > 0) reading.warn(describeCuts([...cutLines], unfinishedLine));
  return { entries };
}

/**
 * An agent that is killed in mid-line, and resumed, writes its next record on the same line. That
 * record must have all of `keys`.
 */
function findResumed({ json, line }: Stretch, keys: string[], file: string): Entry | undefined {
  const start = findLastObject(json);
  if (start === 0 || !couldContinue(json.slice(0, start))) return undefined;
  const [entry] = parseStretch({ json: json.slice(start), line }, file).entries;
  const fields = fieldsOf(entry?.value);
  return keys.every((key) => key in fields) ? entry : undefined;
}

function describeCuts(lines: number[], unfinishedLine: number): string {
  const [first] = lines;
  if (first === unfinishedLine) {
    return `Line ${first} is half written, so the log was read up to there.`;
  }
  if (lines.length === 1) return `Line ${first} is half written, so that record was skipped.`;
  const more = lines.length > MAX_LINES_NAMED ? ` and ${lines.length - MAX_LINES_NAMED} more` : "";
  const named = lines.slice(0, MAX_LINES_NAMED).join(", ");
  return `Lines ${named}${more} are half written, so those records were skipped.`;
}

/** The lines that are not blank. A run of NUL bytes stands apart from the rest of its line. */
function* splitLines(text: string): Generator<Stretch> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const next = text.indexOf("\n", start);
    const end = next < 0 ? text.length : next;
    const whole = text.slice(start, end);
    for (const piece of whole.includes("\0") ? whole.split(/(\0+)/) : [whole]) {
      const json = piece.trim();
      if (json) yield { json, line };
    }
    start = end + 1;
  }
}

/** Where the object that ends the text begins, or 0. */
function findLastObject(json: string): number {
  if (!json.endsWith("}")) return 0;
  let depth = 0;
  let isInString = false;
  for (let at = json.length - 1; at > 0; at--) {
    const character = json[at];
    if (character === '"' && !isEscaped(json, at)) isInString = !isInString;
    else if (!isInString && character === "}") depth++;
    else if (!isInString && character === "{" && --depth === 0) return at;
  }
  return 0;
}

function countBreaks(text: string, end: number): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
