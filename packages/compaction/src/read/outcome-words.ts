// What the words of a result say of how its call ended.
import { isCutJson } from "../json.js";
import { head } from "../text.js";
import type { Verdict } from "./facts.js";
import { findCue, hasCue, withoutCue } from "./languages.js";

/** What a result is: news of the call, what a program printed, or a file or record that is only shown. */
export type Content = "news" | "printed" | "shown";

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

const TAKES_BACK = /\b(?:not|however|but|declined|rejected|denied|pending|no \w+ was)\b(?! edit)/;

function saysSuccess(sentence: string): boolean {
  return hasCue("success", sentence) && !hasCue("doubt", sentence) && !sentence.includes("?");
}

export function judgeWords(text: string, content: Content): Verdict {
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
    failure &&
    (failure.index <= 3
      ? isMessage || /^[^:：\n]{0,60}[:：]/.test(afterFailure)
      : content === "news" &&
        failure.index <= 24 &&
        failure[0] === "failed" &&
        afterFailure.startsWith(":"));
  if ((isLabelled || ERROR_LABEL.test(text)) && (isMessage || content !== "shown")) return "failed";
  if (content !== "news") return "unknown";

  // What follows the first sentence of a confirmation is often advice, or an echo of the content.
  const [sentence = ""] = firstLine.split(/(?<=[a-z]{2}) {0,2}[.:] {1,8}(?=\S)/, 1);
  if (failure) {
    const isAboutCall = isMessage && !firstLine.slice(0, failure.index).includes(". ");
    return isAboutCall && !hasCue("success", firstLine.slice(0, failure.index))
      ? "failed"
      : "unknown";
  }
  const isTakenBack = isMessage && (hasCue("failure", prose) || TAKES_BACK.test(prose));
  return saysSuccess(sentence) && !isTakenBack ? "ok" : "unknown";
}
