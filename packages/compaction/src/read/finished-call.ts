// One call with its result, read without regard to the others.
import type { Part } from "@windrow/messages";
import { isCutJson } from "../json.js";
import { readMask, withoutClipMarker } from "../markers.js";
import { head, oneLine, shortened } from "../text.js";
import type { ToolRule } from "../tool-rules.js";
import { resultText, unwrap } from "./envelope.js";
import { errorLines, mostTelling } from "./error-lines.js";
import { GAP, type Outcome } from "./facts.js";
import { withoutWrapping } from "./harnesses.js";
import { readIntent, type Intent } from "./intent.js";
import { readOldOutcome, readOutcome } from "./outcome-line.js";
import { judge } from "./outcome.js";
import { recordLines } from "./records.js";
import type { Call } from "./spelled-call.js";
import { withoutAsides } from "./user-text.js";

export interface FinishedCall {
  intent: Intent;
  outcome: Outcome;
  job?: string | undefined;
  /** The result, with no envelope or wrapping. */
  text: string;
  /** Its lines or records, less what `outcome.quote` already holds. */
  lines: string[];
  /** Whether some of its lines are gone already. */
  isPartial: boolean;
}

const QUOTE_LENGTH = 320;
const LONG_RECEIPT = 4000;
const LINE_LENGTH = 400;
// eslint-disable-next-line no-control-regex -- colour codes start with the escape character
const COLOUR = /\u001b\[[\d;]{0,20}m/g;
const ONLY_STRUCTURE = /^[[\]{},]*(?:"\w+": ?(?:["[{]|null,?|"text",))?$/;
const JSON_ESCAPE = /\\(?:["\\nt]|u[\da-f]{4})/g;
/** Binary data and base64, which tell a model nothing. */
const UNREADABLE = /\uFFFD|^[\w+/=]{200}/;

/** `line` in pieces that can be kept one at a time. Each shows where it was cut from the rest. */
function addPieces(line: string, pieces: string[]): void {
  const indent = /^ */.exec(line)?.[0] ?? "";
  for (let rest = line.trim(), lead = ""; rest !== ""; lead = "… ") {
    const sentence = rest.length > LINE_LENGTH ? head(rest, LINE_LENGTH).lastIndexOf(". ") + 1 : 0;
    const piece =
      sentence > LINE_LENGTH / 3
        ? `${rest.slice(0, sentence)} …`
        : shortened(head(rest, LINE_LENGTH + 2), LINE_LENGTH);
    if (!UNREADABLE.test(piece))
      pieces.push(indent + lead + piece.replace(/[\r\u0085\u2028\u2029]/g, " "));
    rest = rest.length > LINE_LENGTH ? rest.slice(piece.length - 1).trimStart() : "";
  }
}

function inPieces(lines: readonly string[]): string[] {
  const pieces: string[] = [];
  for (const line of lines) if (line !== GAP) addPieces(line, pieces);
  return pieces;
}

/** JSON that a harness cut off does not parse, but the text in its strings still has lines. */
function linesOfText(text: string): string[] {
  if (!isCutJson(text)) return text.split("\n").map((line) => line.trim());
  const plain = text.replace(JSON_ESCAPE, (escape) => JSON.parse(`"${escape}"`) as string);
  return plain
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => !ONLY_STRUCTURE.test(line));
}

/** The most telling error lines and the last, which is where test runners and tracebacks conclude. */
function errorsIn(text: string): string {
  const all = errorLines(text);
  return [...new Set([...mostTelling(all, 3), ...all.slice(-1)])].join(" | ");
}

function fromMask(
  intent: Intent,
  { version, note }: { version: number; note: string },
): FinishedCall {
  const [first = "", ...lines] = note.split("\n");
  const outcome = version === 1 ? readOldOutcome(oneLine(note, 1200)) : readOutcome(first);
  const kept = version === 1 ? [] : outcome ? lines : [first, ...lines];
  return {
    intent,
    outcome: outcome ?? { verdict: "unknown", quote: GAP },
    text: kept.join("\n") || GAP,
    lines: inPieces(kept),
    isPartial: true,
  };
}

export function linesOfInput({ longInput = "" }: Intent): string[] {
  return inPieces(longInput.split("\n").map((line) => line.trim()));
}

export function readFinishedCall(
  call: Call,
  answer: Part,
  rule: ToolRule | undefined,
  isOld: boolean,
): FinishedCall {
  const intent = readIntent(call, rule?.kind ?? (rule?.describe && "action"));
  const whole = resultText(answer);
  const mask = readMask(whole);
  if (mask) return fromMask(intent, mask);

  const result = unwrap(answer);
  const unclipped = withoutClipMarker(result.text, GAP);
  const isPrinted = intent.kind === "command" || !result.data;
  const text = (isPrinted ? withoutWrapping(withoutAsides(unclipped)) : unclipped).replace(
    COLOUR,
    "",
  );
  const { verdict, exitCode, job } = judge(
    result,
    text,
    intent.content,
    intent.isCompound === true,
  );
  const isSkimmed =
    isOld &&
    intent.kind !== "report" &&
    text.length > (intent.kind === "action" ? LONG_RECEIPT : QUOTE_LENGTH * 2);
  // A file's text is kept by its file, so only its opening is needed here.
  const isUnsplit =
    isSkimmed ||
    (intent.operations[0]?.type === "view" &&
      verdict !== "failed" &&
      text.length > QUOTE_LENGTH * 2);
  const lines = inPieces(
    result.data
      ? recordLines(result.data)
      : linesOfText(isUnsplit ? head(text, LINE_LENGTH * 2) : text),
  );

  // An opening bracket alone would make a quote that says nothing.
  if (lines.length > 1 && !/[\p{L}\p{N}]/u.test(lines[0] ?? "")) lines.shift();
  const isShort = !isUnsplit && lines.length <= 4 && lines.join().length <= QUOTE_LENGTH;
  const errors = verdict === "failed" && !isShort && !result.data ? errorsIn(text) : "";
  const opening = isShort
    ? lines
        .splice(0)
        .map((line) => line.trim())
        .join(" ⏎ ")
    : lines[0]?.trim();
  const described = rule?.describe?.({
    input: call.input,
    output: whole,
    isError: result.isError === true,
  });
  const quote = oneLine(
    described ?? (errors || opening || (result.data ? JSON.stringify(result.data) : "")),
    2 * QUOTE_LENGTH,
  );
  // That is how a search says that it found nothing.
  const foundNothing = exitCode === 1 && quote === "" && /\b(?:grep|rg)\b/.test(intent.label);
  const outcome: Outcome = foundNothing
    ? { verdict: "unknown", quote }
    : { verdict, quote, ...(exitCode !== undefined && { exitCode }) };
  if (isUnsplit) lines.length = Math.min(1, lines.length);
  return { intent, outcome, job, text, lines, isPartial: isSkimmed || unclipped !== result.text };
}
