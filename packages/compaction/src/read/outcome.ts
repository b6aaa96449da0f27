import { isRecord, parseContainer } from "../json.js";
import { masksTerminalOutput, noteInMask, originOf, withoutClipMarker } from "../markers.js";
import type { ToolRule } from "../tool-rules.js";
import { head, oneLine, tail } from "../text.js";
import type { Call, Shape } from "./call-shape.js";
import { endsInFailure, errorLines, mostTelling } from "./error-lines.js";
import { withoutEnvelope, type Result } from "./result.js";
import { onlyShows } from "./shell.js";
import { shortValues } from "./values.js";

/** The characters of a result that are worth keeping, for the kinds of call where any are. */
const VALUES_LENGTH: Partial<Record<Shape["kind"], number>> = {
  action: 280,
  lookup: 200,
  "new-todo": 60,
};
const EXIT_CODE =
  /(?:exit(?:ed)?(?: with)?[ _]?(?:code|status)|return_?code)[\\"':=> ]{1,5}(-?\d+)/i;
const OPENS_WITH_FAILURE =
  /^\W{0,3}(?:tool_use_error|error\b|fatal\b|failed\b|[\w .-]{1,50} failed\b)/i;
/** The wrapping that shell tools put around what a command printed. */
const WRAPPING =
  /^(?:Command|Chunk ID|Wall time|Original token count|Output):.*$|^Process (?:running|exited) .*$|<\/?(?:output|stdout|stderr|tool_use_error)>|<returncode>-?\d+<\/returncode>|^[[(]?(?:Command exited with |exit )code:? -?\d+[\])]?$|^\[error\]$/gim;
// eslint-disable-next-line no-control-regex -- colour codes start with the escape character
const COLOUR = /\u001b\[[\d;]*m/g;

export function isFailure(outcome: string): boolean {
  return /^failed(?:$|[:,])/.test(outcome);
}

/** Whether a result is a terminal's, whatever the call was named. */
export function isTerminalOutput(output: string): boolean {
  const start = head(output, 600);
  return EXIT_CODE.test(start) || /^Wall time\b/m.test(start) || masksTerminalOutput(start);
}

function exitCodeIn(output: string): number | undefined {
  const code = (EXIT_CODE.exec(head(output, 600)) ?? EXIT_CODE.exec(tail(output, 200)))?.[1];
  return code === undefined ? undefined : Number(code);
}

function reportsFailure(output: string): boolean {
  const fields = parseContainer(output);
  if (!isRecord(fields)) return OPENS_WITH_FAILURE.test(head(output, 100));
  const { error, errors, success, ok, status } = fields;
  const listed = Array.isArray(errors) && errors.length > 0;
  return Boolean(error) || listed || success === false || ok === false || status === "error";
}

/** Many tools give no exit code, and that of `make | tail` is `tail`'s. */
function mayHideFailure(shape: Shape, code: number | undefined): boolean {
  if (shape.kind !== "commands") return shape.kind === "action" && code === undefined;
  return shape.lines.every(
    (line) => (code === undefined || line.includes("|")) && !onlyShows(line),
  );
}

/** The `most` telling error lines and the last, which is where test runners and tracebacks conclude. */
function errorsIn(output: string, most: number): string {
  const fields = parseContainer(output);
  const streams = isRecord(fields) ? [fields.output, fields.stdout, fields.stderr] : [];
  const printed = streams.filter((stream) => typeof stream === "string").join("\n");
  if (fields && !printed) return shortValues(output, 280);
  const text = withoutClipMarker(printed || output)
    .replace(COLOUR, "")
    .replace(WRAPPING, "");
  const all = errorLines(text);
  const lines = new Set([...mostTelling(all, most), ...all.slice(-1)]);
  return lines.size > 0 ? [...lines].join(" | ") : oneLine(text.trim(), 200);
}

/** A long report is cut to its opening, so it says where the rest is. */
function valuesIn(output: string, length: number, whole: string): string {
  const values = shortValues(output, length);
  return output.length > 4 * length
    ? `${values} (ref ${originOf(whole).reference})`.trim()
    : values;
}

/**
 * What came of a call, on one line: `failed, exit 1: …`, `ok: id=7`, or `ok`. A mask holds this same
 * line, so a masked result gives what the whole one would have.
 */
export function outcomeOf(call: Call, shape: Shape, result: Result, rule?: ToolRule): string {
  const note = noteInMask(result.output);
  if (note !== undefined) return oneLine(note, 1200) || "ok";
  const { output, isError = false } = withoutEnvelope(result);

  // What a file or a page says is not the outcome of reading it.
  const quotes = shape.kind === "read" || shape.kind === "search" || shape.kind === "skill";
  const code = quotes ? undefined : exitCodeIn(output);
  const tooLongForAnError = quotes && output.length > 400;
  const isReported =
    isError ||
    output.endsWith("\n[error]") ||
    (code === undefined ? !tooLongForAnError && reportsFailure(output) : code !== 0);
  const failed = isReported || (mayHideFailure(shape, code) && endsInFailure(output));

  const length = VALUES_LENGTH[shape.kind];
  let details = "";
  if (rule?.describe)
    details = oneLine(rule.describe({ input: call.input, output: result.output, isError }), 600);
  else if (failed) details = errorsIn(output, isReported ? 3 : 1);
  else if (length && !isTerminalOutput(output)) details = valuesIn(output, length, result.output);
  const verdict = failed ? `failed${code ? `, exit ${code}` : ""}` : "ok";
  return details && details !== "ok" ? `${verdict}: ${details}` : verdict;
}
