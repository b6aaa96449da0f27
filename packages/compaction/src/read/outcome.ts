// How a call ended. Each verdict needs evidence; with none, or with evidence both ways, it is unknown.
import { isRecord } from "../json.js";
import { head, tail } from "../text.js";
import { hasContraryField } from "./contrary.js";
import type { Result } from "./envelope.js";
import { endsInFailure } from "./error-lines.js";
import type { Verdict } from "./facts.js";
import { findMark } from "./harnesses.js";
import { judgeFields, type Asked } from "./outcome-fields.js";
import { judgeWords } from "./outcome-words.js";

export interface Ending {
  verdict: Verdict;
  exitCode?: number | undefined;
  /** The id of a job that is still running. */
  job?: string | undefined;
}

/** In the result of an edit: numbered lines, a fence or a tag, or a linter's findings. */
const FILE_FOLLOWS =
  /\n(?: {0,8}\d{1,7}(?:→|\t)|```|<[a-z_]{4,40}[ >]|\n(?:New problems|LSP errors))/;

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
  const { content, isEdit, isRehearsal } = asked;
  const start = isEdit && !result.isError ? head(printed, 1200) : "";
  if (findMark("altered", start)) return { verdict: "unknown" };
  if (findMark("applied", start)) return { verdict: "ok" };
  const [news = ""] = isEdit && !result.data ? printed.trim().split(FILE_FOLLOWS, 1) : [printed];
  const ending = judgeAsSaid(result, news, asked);
  const isDenied =
    ending.verdict === "ok" && content === "news" && (isRehearsal || hasContraryField(news));
  return isDenied ? { verdict: "unknown" } : ending;
}
