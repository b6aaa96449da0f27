// Enters finished calls among the facts, each in the light of those before it.
import type { Part } from "@windrow/messages";
import { isCutJson } from "../json.js";
import { shortened } from "../text.js";
import { wentWrong, type Called, type Event, type Facts, type Said } from "./facts.js";
import { applyOperation, type Files } from "./files.js";
import { linesOfInput, type FinishedCall } from "./finished-call.js";
import { SHORT_LABEL } from "./intent.js";
import { findMark } from "./harnesses.js";
import { findCue } from "./languages.js";
import { updateTodos } from "./todos.js";
import { hintsIn } from "./tool-names.js";

/** The facts while they are being read. */
export interface Reading extends Omit<Facts, "events" | "files"> {
  events: Set<Event>;
  files: Files;
  /** The folded calls by label, since the last that worked. */
  byLabel: Map<string, Called[]>;
  /** The folded calls that are still running, by their job's id. */
  jobs: Map<string, Called>;
}

export interface Place {
  at: number;
  kept: { call: Part; result: Part } | undefined;
  /** Whether it is too long ago for the text of its files and scripts to be followed. */
  isOld: boolean;
  reference: string | undefined;
  worth: number | undefined;
}

/** A result shorter than this, on one line, may be a message about the file and not its text. */
const LEAST_FILE_TEXT = 200;
const JSON_FILE = /\.(?:\w{0,4}json\w?|ipynb|lock|map)$/i;
const MOST_JOB_LINES = 400;
const MOST_JOBS = 32;
const MOST_ALIKE = 16;

export function trackCall(reading: Reading, call: Called, job = jobIn(call)): void {
  reading.byLabel.set(call.label, [
    ...(reading.byLabel.get(call.label) ?? []).slice(-MOST_ALIKE),
    call,
  ]);
  if (!job || call.later) return;
  reading.jobs.set(job, call);
  const [oldest = ""] = reading.jobs.keys();
  if (reading.jobs.size > MOST_JOBS) reading.jobs.delete(oldest);
}

function jobIn({ outcome }: Called): string | undefined {
  if (outcome?.verdict !== "running") return undefined;
  return findMark("running", outcome.quote)?.captured ?? /id[=>]([\w-]+)/i.exec(outcome.quote)?.[1];
}

/** The id of a running job that `text` names. */
export function jobNamedIn({ jobs }: Reading, text: string): string | undefined {
  if (jobs.size === 0) return undefined;
  const ids = text.matchAll(/(?:id|job|task|session|target)s?\W{1,3}([\w-]+)/gi);
  return [...ids].map(([, id = ""]) => id).find((id) => jobs.has(id));
}

export function endJob({ jobs }: Reading, job: string): void {
  Object.assign(jobs.get(job) ?? {}, { later: "ended later" });
  jobs.delete(job);
}

/** A poll of a running job is news of that job, and takes its place. */
function followJob(reading: Reading, call: Called): string | undefined {
  const job = jobNamedIn(reading, call.label);
  const started = job && reading.jobs.get(job);
  if (!job || !started) return undefined;
  const { polls, stops } = hintsIn(call.label.split("(", 1)[0] ?? "");
  const { verdict, exitCode } = call.outcome ?? {};
  if (polls && (verdict === "running" || verdict === "ok" || exitCode !== undefined)) {
    reading.events.delete(started);
    reading.jobs.delete(job);
    const lines = started.lines.concat(call.lines).slice(-MOST_JOB_LINES);
    const length =
      started.lines.length > 0 ? (started.length ?? 0) + (call.length ?? 1) : call.length;
    Object.assign(call, {
      kind: started.kind,
      label: started.label,
      inputLines: started.inputLines,
      lines,
      length,
    });
    return verdict === "running" ? job : undefined;
  }
  // What it shows now is for the reader to judge, but "still running" can no longer be relied on.
  if ((polls || stops) && !wentWrong(call)) endJob(reading, job);
  return undefined;
}

/** An old error that reads as current would send the agent after a fault that it has mended. */
function compareWithEarlier(reading: Reading, call: Called): void {
  const earlier = reading.byLabel.get(call.label) ?? [];
  // Two calls may share as much as is shown of them.
  if (call.label.includes("…")) return;
  const same = (other: Called): boolean =>
    !other.later &&
    other.outcome?.verdict === call.outcome?.verdict &&
    other.outcome?.quote === call.outcome?.quote;
  const twin = earlier.at(-1);
  if (twin && same(twin) && reading.events.delete(twin)) {
    call.times = (twin.times ?? 1) + 1;
    // The gap that was marked before it is still there.
    call.followsGap ||= twin.followsGap;
    earlier.pop();
  }
  if (wentWrong(call) || call.outcome?.verdict === "running") return;
  for (const other of earlier.filter(wentWrong)) {
    if (other.later !== "worked later")
      other.later = call.outcome?.verdict === "ok" ? "worked later" : "run again later";
  }
}

/** What the call carried that someone said: the user's answers or feedback, a plan, a thought. */
function wordsCarried({
  intent,
  outcome,
  text,
}: FinishedCall): Pick<Said, "by" | "text"> | undefined {
  if (outcome.verdict === "refused") {
    const feedback = findMark("feedback", text);
    return feedback && { by: "user", text: text.slice(feedback.end).trim() };
  }
  if (intent.speech) return { by: "assistant", text: intent.speech };
  if (wentWrong({ outcome }) || outcome.verdict === "lost") return undefined;
  if (intent.asksUser) return { by: "answers", text };
  const isAccepted = outcome.verdict === "ok" || findCue("assent", text.slice(0, 40))?.index === 0;
  return intent.plan ? { by: isAccepted ? "plan" : "assistant", text: intent.plan } : undefined;
}

export function enterCall(
  reading: Reading,
  finished: FinishedCall,
  { at, kept, isOld, reference, worth }: Place,
): void {
  const { intent, outcome, text, lines } = finished;
  const isSilent =
    outcome.verdict === "unknown" &&
    /^(?:null|None|\(no (?:output|content)\))?$/.test(outcome.quote) &&
    !finished.isPartial;
  const isDone = outcome.verdict === "ok" || outcome.exitCode === 0 || isSilent;
  const mayHaveRun = !wentWrong({ outcome }) && outcome.verdict !== "lost";
  const isView = intent.operations[0]?.type === "view";
  const isCutEnvelope =
    isView && isCutJson(text) && !JSON_FILE.test(intent.operations[0]?.path ?? "");
  const showsFile =
    isView &&
    mayHaveRun &&
    !isCutEnvelope &&
    (outcome.verdict === "ok" ||
      finished.isPartial ||
      text.trim().includes("\n") ||
      text.length > LEAST_FILE_TEXT);

  for (const operation of intent.operations) {
    // A command that failed may have done some of its work first.
    const isVoid =
      !mayHaveRun &&
      !(
        intent.kind === "command" &&
        outcome.verdict === "failed" &&
        /write|change|doubt/.test(operation.type)
      );
    if (isVoid || (operation.type === "view" && !showsFile)) continue;
    applyOperation(reading.files, operation, {
      at,
      kept,
      isDone,
      isOld,
      text: showsFile ? text : undefined,
    });
  }
  if (!kept && mayHaveRun) {
    if (intent.todos) reading.todos = updateTodos(reading.todos, intent.todos, outcome.quote);
    const skill =
      intent.skill ??
      /([^/\\]{1,120})[/\\]SKILL\.md$/.exec(
        showsFile ? (intent.operations[0]?.path ?? "") : "",
      )?.[1];
    if (skill) reading.skills = [...reading.skills.filter((name) => name !== skill), skill];
  }

  const words = wordsCarried(finished);
  const isSpokenFor =
    words !== undefined && outcome.verdict !== "refused" && words.by !== "assistant";
  const isListed = isView
    ? showsFile
    : intent.operations.length > 0
      ? isDone
      : mayHaveRun && !intent.plan;
  const isCovered =
    isSpokenFor || intent.speech !== undefined || (intent.isCovered === true && isListed);
  const call: Called = {
    type: "called",
    kind: intent.kind,
    label: intent.longInput ? shortened(intent.label, SHORT_LABEL) : intent.label,
    inputLines: kept || isOld || isCovered || !intent.longInput ? undefined : linesOfInput(intent),
    outcome: showsFile ? { ...outcome, quote: kept ? "the file's text" : "…" } : outcome,
    lines: isCovered ? [] : lines,
    length:
      isCovered || (lines.length === 0 && !finished.isPartial)
        ? undefined
        : finished.isPartial
          ? 0
          : lines.length,
    at,
    keptIn: kept?.result,
    reference,
    worth: typeof worth === "number" && worth >= 0 ? worth : undefined,
  };
  if (!kept) {
    const job = followJob(reading, call) ?? finished.job;
    compareWithEarlier(reading, call);
    trackCall(reading, call, job);
  }
  // A turn that stays needs an outcome for its mask.
  if (kept || !isCovered || intent.kind === "command") reading.events.add(call);
  if (words?.by === "answers" && intent.question && !words.text.includes(intent.question)) {
    reading.events.add({
      type: "said",
      by: "assistant",
      text: intent.question,
      at,
      keptIn: kept?.call,
    });
  }
  if (words?.text) {
    const keptIn = words.by === "answers" || words.by === "user" ? kept?.result : kept?.call;
    reading.events.add({ type: "said", ...words, at, keptIn, reference });
  }
}
