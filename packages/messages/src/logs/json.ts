import { findExcessDepth, MAX_DEPTH } from "./limits.js";
import { LogError } from "./log-error.js";
import type { Entry, Reading } from "./reading.js";

const OPENS_AS_JSON = /^\s*(\{|\[\s*([{[\]]|$))/;
/** Tells a damaged transcript from some other file that happens to open with a bracket. */
const TRANSCRIPT_KEY =
  /["'](role|messages|contents|steps|history|payload|sessionId|parentUuid)["']\s*:/;

/** The values of a JSON file (one) or a JSON Lines file (one for each line that is not blank). */
export function parseValues(text: string, reading: Reading): Entry[] {
  const { file } = reading;
  if (!/\S/.test(text)) throw new LogError("empty", "the file is empty", { file });
  if (!OPENS_AS_JSON.test(text)) {
    throw new LogError(
      "not-a-transcript",
      "not a transcript: expected JSON or JSON Lines, opening with { or [",
      {
        file,
      },
    );
  }

  const parse = (json: string, firstLine: number): unknown => {
    const excess = findExcessDepth(json);
    if (excess >= 0) {
      const line = firstLine + countBreaks(json, excess);
      throw new LogError("too-deep", `JSON nested deeper than ${MAX_DEPTH} levels`, { file, line });
    }
    try {
      return JSON.parse(json);
    } catch (cause) {
      return cause;
    }
  };
  const invalid = (json: string, firstLine: number, cause: SyntaxError): LogError => {
    const line = firstLine + countBreaks(json, faultOffset(json, cause));
    const reason = `invalid JSON: ${isCutOff(json, cause) ? "it is cut off" : describe(cause)}`;
    return TRANSCRIPT_KEY.test(text)
      ? new LogError("invalid-json", reason, { file, line, cause })
      : new LogError("not-a-transcript", `not a transcript (${reason})`, { file, line, cause });
  };

  const entries: Entry[] = [];
  for (const { json, line, isLast } of linesOf(text)) {
    const value = parse(json, line);
    if (!(value instanceof SyntaxError)) {
      entries.push({ value, line });
    } else if (entries.length === 0) {
      // The first line is no value by itself, so this is one document over several lines.
      const whole = text.trimEnd();
      const document = isLast ? value : parse(whole, 1);
      if (!(document instanceof SyntaxError)) return [{ value: document, line }];
      throw json.startsWith('{"') && !isCutOff(json, value)
        ? invalid(json, line, value)
        : invalid(whole, 1, document);
    } else if (isLast && isCutOff(json, value)) {
      reading.warn(`Line ${line} is half written, so the log was read up to there.`);
    } else {
      throw invalid(json, line, value);
    }
  }
  return entries;
}

function* linesOf(text: string): Generator<{ json: string; line: number; isLast: boolean }> {
  const length = text.trimEnd().length;
  for (let start = 0, line = 1; start < length; line++) {
    const next = text.indexOf("\n", start);
    const end = next < 0 ? length : next;
    const json = text.slice(start, end).trim();
    if (json) yield { json, line, isLast: end >= length };
    start = end + 1;
  }
}

function countBreaks(text: string, end: number): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

function statedOffset(json: string, error: SyntaxError): number | undefined {
  if (error.message.startsWith("Unexpected end")) return json.length;
  const position = / at position (\d+)( \(line .*\))?$/.exec(error.message)?.[1];
  return position === undefined ? undefined : Number(position);
}

function isCutOff(json: string, error: SyntaxError): boolean {
  return (statedOffset(json, error) ?? 0) >= json.length;
}

/** V8 states no position for an unexpected token: find the first line that brings it on. */
function faultOffset(json: string, error: SyntaxError): number {
  const stated = statedOffset(json, error);
  if (stated !== undefined) return stated;
  let [sound, broken] = [0, json.length];
  while (json.slice(sound, broken - 1).includes("\n")) {
    const middle = (sound + broken) >>> 1;
    if (couldContinue(json.slice(0, middle))) sound = middle;
    else broken = middle;
  }
  return sound;
}

function couldContinue(prefix: string): boolean {
  try {
    JSON.parse(prefix);
    return true;
  } catch (error) {
    return isCutOff(prefix, error as SyntaxError);
  }
}

/** The parser's own words, without the stretch of conversation that it quotes. */
function describe({ message }: SyntaxError): string {
  const words = message.replace(/( in JSON)? at position \d+.*$|, (\.\.\.)?".*$/s, "");
  return words.charAt(0).toLowerCase() + words.slice(1);
}
