// How a call ended. Each verdict needs evidence; with none, or with evidence both ways, it is unknown.
import { isCutJson, isRecord } from "../json.js";
import { head, tail } from "../text.js";
import { hasContraryField } from "./contrary.js";
import type { Result } from "./envelope.js";
import { endsInFailure } from "./error-lines.js";
import type { Verdict } from "./facts.js";
import { findMark } from "./harnesses.js";
import { findCue, hasCue, withoutCue } from "./languages.js";

/** What a result is: news of the call, what a program printed, or a file or record that is only shown. */
export type Content = "news" | "printed" | "shown";

/** What is known of the call itself. */
export interface Asked {
  content: Content;
  label: string;
  /** Whether an exit code of 0 is only that of the last of several programs, as in `make | tail`. */
  hidesFailure?: boolean;
  /** Whether it edits files. Its result may then go on to show their text, and their faults. */
  isEdit?: boolean;
  isRehearsal?: boolean;
}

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
const ERROR_LABEL =
  /^\W{0,3}(?:[\w.]{1,80}(?:Error|Exception)\b|Traceback \(most recent|(?:HTTP(?:\/[\d.]+)? |status:? )[45]\d\d\b)/;

/** As YAML, or JSON that was cut off, spells it. */
const FALSE_FLAG = /^\W{0,8}(?:success|ok)\W{1,4}(?:false|no|0)\b/i;

const ERROR_FIELD = /(?<!\\)"error": ?"[^"]/;

/** In the result of an edit: numbered lines, a fence or a tag, or a linter's findings. */
const FILE_FOLLOWS =
  /\n(?: {0,8}\d{1,7}(?:→|\t)|```|<[a-z_]{4,40}[ >]|\n(?:New problems|LSP errors))/;

const TAKES_BACK = /\b(?:not|however|but|declined|rejected|denied|pending|no \w+ was)\b(?! edit)/;

const ID_KEY = /(?:^|_)id$|Id$/;
const JOB_KEY = /job|task|run|operation|execution|session|agent|process|request|batch/i;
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

function saysSuccess(sentence: string): boolean {
  return hasCue("success", sentence) && !hasCue("doubt", sentence) && !sentence.includes("?");
}

function judgeWords(text: string, content: Content): Verdict {
  const isMessage = text.length <= MESSAGE_LENGTH && (content === "news" || !text.includes("\n"));
  const start = head(text, MESSAGE_LENGTH);
  // Of content, only the first line can be about the call.
  const own = isMessage ? start : (start.split("\n", 1)[0] ?? "");
  const prose = withoutCue("clean", own.replace(NOT_PROSE, " "));
  const [firstLine = ""] = prose.split("\n", 1);
  const isFlagged = FALSE_FLAG.test(text) || (isCutJson(text) && ERROR_FIELD.test(text));
  if (isFlagged && content !== "shown") return "failed";
  const refusal = findCue("refusal", firstLine);
  if (refusal && (content === "news" || refusal.index < 16)) {
    // The user may have declined something else, which the call then recorded.
    const rest = firstLine.slice(refusal.index).split(". ").slice(1).join(". ");
    return saysSuccess(rest) ? "unknown" : "refused";
  }

  const failure = findCue("failure", firstLine);
  const afterFailure = failure ? firstLine.slice(failure.index + failure[0].length) : "";
  const isLabelled =
    failure && failure.index <= 3 && (isMessage || /^[^:：\n]{0,60}[:：]/.test(afterFailure));
  if ((isLabelled || ERROR_LABEL.test(text)) && (isMessage || content !== "shown")) return "failed";
  if (content !== "news") return "unknown";

  // What follows the first sentence of a confirmation is often advice, or an echo of the content.
  const [sentence = ""] = firstLine.split(/(?<=[a-z]{2}) {0,2}[.:] (?=\S)/, 1);
  if (failure) {
    const isAboutCall = isMessage && !firstLine.slice(0, failure.index).includes(". ");
    return isAboutCall && !hasCue("success", firstLine.slice(0, failure.index))
      ? "failed"
      : "unknown";
  }
  const isTakenBack = isMessage && (hasCue("failure", prose) || TAKES_BACK.test(prose));
  return saysSuccess(sentence) && !isTakenBack ? "ok" : "unknown";
}

/** Many services fill the field for errors in any case, with a word or a code for "none". */
function statesError(value: unknown): boolean {
  if (isRecord(value))
    return Object.keys(value).length > 0 && ![0, "0", 200].includes(value.code as number);
  if (typeof value === "string") return !/^(?:|none|null|false|no|ok|n\/a|0)$/i.test(value);
  return Array.isArray(value)
    ? value.length > 0
    : value === true || (Number.isInteger(value) && value !== 0);
}

const isTrue = (flag: unknown): boolean => flag === true || flag === "true" || flag === "True";
const isFalse = (flag: unknown): boolean => flag === false || flag === "false" || flag === "False";

/** What a field for the status says of the call. It may be that of the record which the call made or changed. */
function judgeStatus(
  key: string,
  status: string,
  fields: object,
  { content, label }: Asked,
): Verdict {
  const verdict = STATUS.find(([, pattern]) => pattern.test(status))?.[0] ?? "unknown";
  const ids = Object.keys(fields).filter((name) => ID_KEY.test(name));
  const wasAskedFor =
    verdict !== "ok" &&
    verdict !== "running" &&
    label.toLowerCase().includes(status.toLowerCase().replace(/i?ed$/, ""));
  const isOfRecord =
    verdict === "running"
      ? ids.length > 0 && !ids.some((name) => JOB_KEY.test(name))
      : (ids.length > 0 && key === "code") ||
        (content === "shown" && /^(?:fail|declin)/i.test(status));
  return wasAskedFor || isOfRecord ? "unknown" : verdict;
}

function judgeFields(fields: Record<string, unknown>, asked: Asked): Verdict {
  const { content } = asked;
  const { error, errors, success, ok, isError, is_error, approved, message } = fields;
  if (isTrue(isError) || isTrue(is_error) || isFalse(success) || isFalse(ok)) return "failed";
  // In a record that was looked up, a status or an error is the record's and not the call's.
  const isRecordShown = content === "shown" && Object.keys(fields).some((key) => ID_KEY.test(key));
  if (isRecordShown) return "unknown";
  if (statesError(error) || statesError(errors))
    return /^partial/i.test(String(fields.status)) ? "unknown" : "failed";
  if (approved === false && content === "news") return "refused";

  const found = new Set<Verdict>(isTrue(success) || isTrue(ok) ? ["ok"] : []);
  for (const [key, value] of Object.entries(fields)) {
    if (!STATUS_KEY.test(key) || (typeof value !== "string" && typeof value !== "number")) continue;
    // A status that is none of these, such as "pending", outweighs a flag that only says it arrived.
    found.add(judgeStatus(key, String(value), fields, asked));
  }
  if (typeof message === "string" && !found.has("failed") && !found.has("refused")) {
    const said = judgeWords(message, content);
    if (said !== "unknown") found.add(said);
  }
  const [verdict = "unknown"] = found;
  const isTrusted = found.size === 1 && (content === "news" || verdict === "failed");
  return isTrusted ? verdict : "unknown";
}

function judgeAsSaid(result: Result, printed: string, asked: Asked): Ending {
  const { content, hidesFailure } = asked;
  const [start, end] = [head(result.text, 600), tail(result.text, 200).trimEnd()];
  if (findMark("lost", start)) return { verdict: "lost" };
  const mark = findMark("exit", start) ?? findMark("exit", end);
  const exitCode = result.exitCode ?? (mark ? Number(mark.captured) : undefined);
  const job = exitCode === undefined ? findMark("running", start) : undefined;
  if (job || result.isInterim) return { verdict: "running", job: job?.captured };

  const { data } = result;
  const said = data
    ? isRecord(data)
      ? judgeFields(data, asked)
      : "unknown"
    : judgeWords(printed.trim(), content);
  if (exitCode) return { verdict: "failed", exitCode };
  if (result.isError || findMark("failed", start) || findMark("failed", end)) {
    return { verdict: said === "refused" ? said : "failed" };
  }
  if (content === "printed" && (hidesFailure || exitCode === undefined) && endsInFailure(printed))
    return { verdict: "failed" };
  if (exitCode === 0) {
    const isInDoubt = said === "failed" || said === "refused";
    if (isInDoubt) return { verdict: "unknown" };
    return hidesFailure ? { verdict: "unknown", exitCode } : { verdict: "ok" };
  }
  const isFinished = content === "news" && said === "unknown" && findMark("finished", start);
  return { verdict: isFinished && /^(?:\{\})?$/.test(printed.trim()) ? "ok" : said };
}

/** `printed` is the result without a shell tool's wrapping. */
export function judge(result: Result, printed: string, asked: Asked): Ending {
  const isEdit = asked.isEdit && !result.data;
  if (asked.isEdit && findMark("altered", head(printed, 1200))) return { verdict: "unknown" };
  if (asked.isEdit && !result.isError && findMark("applied", head(printed, 1200)))
    return { verdict: "ok" };
  const news = isEdit ? (printed.trim().split(FILE_FOLLOWS, 1)[0] ?? "") : printed;
  const ending = judgeAsSaid(result, news, asked);
  const isNews = asked.content === "news";
  return isNews && ending.verdict === "ok" && (asked.isRehearsal || hasContraryField(news))
    ? { verdict: "unknown" }
    : ending;
}
