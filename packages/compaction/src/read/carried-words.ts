// What a call carried that someone said: a thought, a question, a plan, or the user's reply.
import { wentWrong, type Said } from "./facts.js";
import type { FinishedCall } from "./finished-call.js";
import { findMark } from "./harnesses.js";
import { findCue } from "./languages.js";

export interface Carried extends Pick<Said, "by" | "text"> {
  /** Which half of the exchange holds the words. */
  in: "call" | "result";
}

/** A question tool that only reports on the question has no answer yet. */
const NO_ANSWER =
  /^\{[^]{0,200}"(?:status|state)": ?"(?:pending|sent|queued|waiting|time|expired|cancel)/i;

function ownWords({ intent, outcome, text }: FinishedCall): Carried[] {
  if (outcome.verdict === "refused") {
    const feedback = findMark("feedback", text);
    return feedback ? [{ by: "user", text: text.slice(feedback.end).trim(), in: "result" }] : [];
  }
  if (intent.speech) return [{ by: "assistant", text: intent.speech, in: "call" }];
  if (wentWrong({ outcome }) || outcome.verdict === "lost") return [];
  if (intent.asksUser && !NO_ANSWER.test(text)) {
    const { question = "" } = intent;
    const asked: Carried[] = text.includes(question)
      ? []
      : [{ by: "assistant", text: question, in: "call" }];
    return [...asked, { by: "answers", text, in: "result" }];
  }
  if (!intent.plan) return [];
  const edited = findMark("edited plan", text)?.captured;
  if (edited) return [{ by: "plan", text: edited.trim(), in: "result" }];
  const isAccepted = outcome.verdict === "ok" || findCue("assent", text.slice(0, 40))?.index === 0;
  return [{ by: isAccepted ? "plan" : "assistant", text: intent.plan, in: "call" }];
}

export function wordsCarried(call: FinishedCall): Carried[] {
  const { reply = "", notice = "" } = call;
  const words: Carried[] = [
    ...ownWords(call),
    { by: "user", text: reply, in: "result" },
    // A file or a page could end in the same words, so they are not given to the user.
    { by: "harness", text: notice, in: "result" },
  ];
  return words.filter(({ text }) => text !== "");
}
