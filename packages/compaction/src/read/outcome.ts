// How a call ended. Each verdict needs evidence; with none, or with evidence both ways, it is unknown.
import { isCutJson, isRecord } from "../json.js";
import { head, tail } from "../text.js";
import type { Result } from "./envelope.js";
import { endsInFailure } from "./error-lines.js";
import type { Verdict } from "./facts.js";
import { findMark } from "./harnesses.js";
import { findCue, hasCue } from "./languages.js";

/** What a result is: news of the call, what a program printed, or a file or record that is only shown. */
export type Content = "news" | "printed" | "shown";

export interface Ending {
  verdict: Verdict;
  exitCode?: number | undefined;
  /** The id of a job that is still running. */
  job?: string | undefined;
}

/** A result up to this long is a message about the call. A longer one is mostly content. */
const MESSAGE_LENGTH = 400;
/** Names, paths and quotations, whose words say nothing of the outcome. */
const NOT_PROSE =
  /"[^"\n]{0,200}"|`[^`\n]{0,200}`|(?<!\w)'[^'\n]{0,200}'|(?<![!-~])[!-~]{0,200}?\w[/\\_.]\w[!-~]*|(?<![!-~])\/[!-~]+/g;
const NO_ERRORS =
  /\b(?:no|0|zero|without) (?:errors?|failures?|failed)\b|\b(?:errors?|failed|failures?)[:=] ?(?:0|none|null|false)\b/gi;
const ERROR_LABEL =
  /^\W{0,3}(?:[\w.]{1,80}(?:Error|Exception)\b|Traceback \(most recent|(?:HTTP(?:\/[\d.]+)? |status:? )[45]\d\d\b)/;

/** As YAML, or JSON that was cut off, spells it. */
const FALSE_FLAG = /^\W{0,8}(?:success|ok)\W{1,4}(?:false|no|0)\b/i;

const ERROR_FIELD = /(?<!\\)"error": ?"[^"]/;

const STATUS_KEY = /^(?:status|state|outcome|result|status_?code|http_?status|code)$/i;
const STATUS: [Verdict, RegExp][] = [
  ["ok", /^(?:ok|success|successful|succeeded|done|completed?|20[014])$/i],
  [
    "failed",
    /^(?:error|errored|fail|failed|failure|declined|timeout|timed.out|unauthori[sz]ed|forbidden|not.found|[45]\d\d)$/i,
  ],
  ["refused", /^(?:denied|rejected|refused|not.approved|execution.denied)$/i],
  ["running", /^(?:running|queued|in.progress|started|async.launched|202)$/i],
];

function judgeWords(text: string, content: Content): Verdict {
  const isMessage = text.length <= MESSAGE_LENGTH && (content === "news" || !text.includes("\n"));
  const start = head(text, MESSAGE_LENGTH);
  // Of content, only the first line can be about the call.
  const prose = (isMessage ? start : (start.split("\n", 1)[0] ?? ""))
    .replace(NOT_PROSE, " ")
    .replace(NO_ERRORS, " ");
  const [firstLine = ""] = prose.split("\n", 1);
  const isFlagged = FALSE_FLAG.test(text) || (isCutJson(text) && ERROR_FIELD.test(text));
  if (isFlagged && content !== "shown") return "failed";
  const refusal = findCue("refusal", firstLine);
  if (refusal && (content === "news" || refusal.index < 16)) return "refused";

  const failure = findCue("failure", firstLine);
  const afterFailure = failure ? firstLine.slice(failure.index + failure[0].length) : "";
  const isLabelled =
    failure && failure.index <= 3 && (isMessage || /^[^:：\n]{0,60}[:：]/.test(afterFailure));
  if ((isLabelled || ERROR_LABEL.test(text)) && (isMessage || content !== "shown")) return "failed";
  if (content !== "news") return "unknown";

  // What follows the first sentence of a confirmation is often advice, or an echo of the content.
  const [sentence = ""] = firstLine.split(/(?<=[a-z]{2}) {0,2}[.:] (?=\S)/, 1);
  const succeeds =
    hasCue("success", sentence) && !hasCue("doubt", sentence) && !sentence.includes("?");
  if (failure)
    return isMessage && !hasCue("success", firstLine.slice(0, failure.index))
      ? "failed"
      : "unknown";
  const isTakenBack =
    isMessage && (hasCue("failure", prose) || /\b(?:not|however|but)\b(?! edit)/i.test(prose));
  return succeeds && !isTakenBack ? "ok" : "unknown";
}

const isFilled = (value: unknown): boolean =>
  typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);

const isTrue = (flag: unknown): boolean => flag === true || flag === "true" || flag === "True";
const isFalse = (flag: unknown): boolean => flag === false || flag === "false" || flag === "False";

function judgeFields(fields: Record<string, unknown>, content: Content): Verdict {
  const { error, errors, success, ok, isError, is_error, approved, message } = fields;
  if (isTrue(isError) || isTrue(is_error) || isFalse(success) || isFalse(ok)) return "failed";
  // In a record that was looked up, a status or an error is the record's and not the call's.
  const isRecordShown =
    content === "shown" && Object.keys(fields).some((key) => /(?:^|_)id$|Id$/.test(key));
  if (isRecordShown) return "unknown";
  if (isFilled(error) || isFilled(errors)) return "failed";
  if (approved === false && content === "news") return "refused";

  const found = new Set<Verdict>(isTrue(success) || isTrue(ok) ? ["ok"] : []);
  for (const [key, value] of Object.entries(fields)) {
    if (!STATUS_KEY.test(key) || (typeof value !== "string" && typeof value !== "number")) continue;
    // A status that is none of these, such as "pending", outweighs a flag that only says it arrived.
    found.add(STATUS.find(([, pattern]) => pattern.test(String(value)))?.[0] ?? "unknown");
  }
  if (typeof message === "string" && !found.has("failed") && !found.has("refused")) {
    const said = judgeWords(message, content);
    if (said !== "unknown") found.add(said);
  }
  const [verdict = "unknown"] = found;
  const isTrusted = found.size === 1 && (content === "news" || verdict === "failed");
  return isTrusted ? verdict : "unknown";
}

/**
 * `printed` is the result without a shell tool's wrapping. With `isCompound`, an exit code of 0
 * is that of the last of several programs, as in `make | tail`.
 */
export function judge(
  result: Result,
  printed: string,
  content: Content,
  isCompound: boolean,
): Ending {
  const [start, end] = [head(result.text, 600), tail(result.text, 200).trimEnd()];
  if (findMark("lost", start)) return { verdict: "lost" };
  const mark = findMark("exit", start) ?? findMark("exit", end);
  const exitCode = result.exitCode ?? (mark ? Number(mark.captured) : undefined);
  const job = exitCode === undefined ? findMark("running", start) : undefined;
  if (job || result.isInterim) return { verdict: "running", job: job?.captured };

  const { data } = result;
  const said = data
    ? isRecord(data)
      ? judgeFields(data, content)
      : "unknown"
    : judgeWords(printed.trim(), content);
  if (exitCode) return { verdict: "failed", exitCode };
  if (result.isError || findMark("failed", start) || findMark("failed", end)) {
    return { verdict: said === "refused" ? said : "failed" };
  }
  if (content === "printed" && (isCompound || exitCode === undefined) && endsInFailure(printed))
    return { verdict: "failed" };
  if (exitCode === 0) {
    const isInDoubt = said === "failed" || said === "refused";
    if (isInDoubt) return { verdict: "unknown" };
    return isCompound && content === "printed" && printed.trim()
      ? { verdict: "unknown", exitCode }
      : { verdict: "ok" };
  }
  const isFinished = content === "news" && said === "unknown" && findMark("finished", start);
  return { verdict: isFinished && /^(?:\{\})?$/.test(printed.trim()) ? "ok" : said };
}
