// One call with its result, read without regard to the others.
import type { Part } from "@windrow/messages";
import { isCutJson } from "../json.js";
import { readMask, withoutClipMarker } from "../markers.js";
import { head, oneLine, shortened } from "../text.js";
import type { ToolRule } from "../tool-rules.js";
import { resultText, unwrap } from "./envelope.js";
import { errorLines, mostTelling } from "./error-lines.js";
import { GAP, type Outcome } from "./facts.js";
import { operationsGiven } from "./file-tools.js";
import { findMark, withoutWrapping } from "./harnesses.js";
import { readIntent, type Intent } from "./intent.js";
import { readOldOutcome, readOutcome } from "./outcome-line.js";
import { outlineLines } from "./outline.js";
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
  /** What the user replied, in a result that the harness wrote. */
  reply?: string | undefined;
  /** A notice after the result that passes on what the user typed meanwhile. */
  notice?: string | undefined;
  /** Whether it is a command that gave no exit code, from a tool that gives one only on failure. */
  hasRun?: boolean;
  /** Whether some of its lines are gone already. */
  isPartial: boolean;
}

const QUOTE_LENGTH = 320;
/** A result of so few lines is quoted whole: a small table with a row missing says something else. */
const SHORT = { lines: 4, ofPlainText: 8 };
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
function linesOfText(text: string, mayNest: boolean): string[] {
  if (!isCutJson(text))
    return mayNest ? outlineLines(text) : text.split("\n").map((line) => line.trim());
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

/** What the tool gave, apart from what the harness put around it. */
function partsOf(
  whole: string,
  intent: Intent,
  isData: boolean,
): Pick<FinishedCall, "text" | "reply" | "notice"> {
  if (isData && intent.kind !== "command") return { text: whole.replace(COLOUR, "") };
  const mayHoldReply =
    intent.endsTurn || (intent.content === "news" && whole.startsWith("The user "));
  const reply = mayHoldReply ? findMark("reply", whole) : undefined;
  const own = withoutAsides(whole.slice(reply?.end));
  const interjection =
    own.length < whole.trim().length ? findMark("interjection", whole) : undefined;
  const framed = intent.operations[0]?.type === "view" ? findMark("framed file", own) : undefined;
  return {
    text: (framed?.captured ?? withoutWrapping(own)).replace(COLOUR, ""),
    reply: reply?.captured?.trim(),
    notice: interjection && whole.slice(interjection.start, interjection.end),
  };
}

export const isSilence = (quote: string): boolean =>
  /^(?:null|None|\([\w ]{0,30}no (?:output|content)\))?$/.test(quote);

export function linesOfInput(input: string): string[] {
  return inPieces(input.split("\n").map((line) => line.trim()));
}

export function readFinishedCall(
  call: Call,
  answer: Part,
  rule: ToolRule | undefined,
  isOld: boolean,
): FinishedCall {
  const asked = readIntent(call, rule?.kind ?? (rule?.describe && "action"));
  const whole = resultText(answer);
  const mask = readMask(whole);
  if (mask) return fromMask(asked, mask);

  const result = unwrap(answer);
  const unclipped = withoutClipMarker(result.text, GAP);
  const { text, reply, notice } = partsOf(unclipped, asked, result.data !== undefined);
  const isEdit = asked.kind === "action" && !!asked.isCovered && asked.operations.length > 0;
  const { verdict, exitCode, job } = judge(result, text, { ...asked, isEdit });
  const intent = { ...asked, operations: operationsGiven(asked, unclipped, !!result.isError) };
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
  const isPlainText = !result.data && intent.kind !== "command" && intent.content !== "printed";
  const lines = inPieces(
    result.data
      ? recordLines(result.data)
      : linesOfText(isUnsplit ? head(text, LINE_LENGTH * 2) : text, isPlainText),
  );

  // An opening bracket alone would make a quote that says nothing.
  if (lines.length > 1 && !/[\p{L}\p{N}]/u.test(lines[0] ?? "")) lines.shift();
  const isShort =
    !isUnsplit &&
    lines.length <= (isPlainText ? SHORT.ofPlainText : SHORT.lines) &&
    lines.join().length <= QUOTE_LENGTH;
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
  const foundNothing = exitCode === 1 && isSilence(quote) && /\b(?:grep|rg)\b/.test(intent.label);
  const outcome: Outcome = foundNothing
    ? { verdict: "unknown", quote }
    : { verdict, quote, ...(exitCode !== undefined && { exitCode }) };
  if (isUnsplit) lines.length = Math.min(1, lines.length);
  return {
    intent,
    outcome,
    job,
    text,
    lines,
    reply,
    notice,
    isPartial: isSkimmed || unclipped !== result.text,
  };
}
