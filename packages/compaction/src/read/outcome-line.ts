// An outcome as one line. Recaps and masks store it, so this spelling must stay readable.
import type { Outcome, Verdict } from "./facts.js";
import { judge } from "./outcome.js";

const WORD: Record<Verdict, string> = {
  ok: "ok",
  failed: "failed",
  refused: "refused",
  running: "still running",
  unknown: "returned",
  lost: "outcome not known",
};
const LINE =
  /^(ok|failed|refused|still running|returned|outcome not known)(?:, exit (-?\d+))?(?: nothing)?(?: \(([^()]*)\))?(?:: (.*))?$/s;

/** The note stands before the quote, so that no result can imitate one. */
export function writeOutcome({ verdict, exitCode, quote }: Outcome, note = ""): string {
  if (verdict === "unknown" && quote === "…" && !note) return quote;
  const isEmpty = verdict === "unknown" && !quote;
  const word =
    WORD[verdict] +
    (exitCode !== undefined ? `, exit ${exitCode}` : "") +
    (isEmpty ? " nothing" : "");
  return word + (note && ` (${note})`) + (quote && `: ${quote}`);
}

export function noteInOutcome(line: string): string {
  return LINE.exec(line)?.[3] ?? "";
}

export function readOutcome(line: string): Outcome | undefined {
  if (line === "…") return { verdict: "unknown", quote: line };
  const [, word, code, , quote = ""] = LINE.exec(line) ?? [];
  const verdict = (Object.keys(WORD) as Verdict[]).find((each) => WORD[each] === word);
  return verdict && { verdict, quote, ...(code && { exitCode: Number(code) }) };
}

/** Version 1 said "ok" of whatever it did not know to be a failure, so what it quoted is judged anew. */
export function readOldOutcome(line: string): Outcome {
  const outcome = readOutcome(line || "ok") ?? { verdict: "ok", quote: line };
  const { verdict, quote } = outcome;
  if (verdict !== "ok" || !quote) return outcome;
  return { verdict: judge({ text: quote }, quote, { content: "news", label: "" }).verdict, quote };
}
