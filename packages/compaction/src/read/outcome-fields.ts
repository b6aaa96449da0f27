// What the fields of a JSON result say of how its call ended.
import { isRecord } from "../json.js";
import type { Verdict } from "./facts.js";
import { judgeWords, type Content } from "./outcome-words.js";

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

export function judgeFields(fields: Record<string, unknown>, asked: Asked): Verdict {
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
