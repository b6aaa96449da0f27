// Enters finished calls among the facts, each in the light of those before it.
import type { Part } from "@windrow/messages";
import { isCutJson } from "../json.js";
import { shortened } from "../text.js";
import { wordsCarried } from "./carried-words.js";
import { wentWrong, type Called, type Event, type Facts } from "./facts.js";
import { applyOperation, mayChange, type Files } from "./files.js";
import { linesOfInput, type FinishedCall } from "./finished-call.js";
import { SHORT_LABEL } from "./intent.js";
import { followJob, trackJob, type Jobs } from "./jobs.js";
import { hasComplaint } from "./shell/command.js";
import { updateTodos } from "./todos.js";

/** The facts while they are being read. */
export interface Reading extends Omit<Facts, "events" | "files"> {
  events: Set<Event>;
  files: Files;
  /** The folded calls by label, since the last that worked. */
  byLabel: Map<string, Called[]>;
  jobs: Jobs;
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
const MOST_ALIKE = 16;

export function trackCall(reading: Reading, call: Called, job?: string): void {
  reading.byLabel.set(call.label, [
    ...(reading.byLabel.get(call.label) ?? []).slice(-MOST_ALIKE),
    call,
  ]);
  trackJob(reading.jobs, call, job);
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

  const isCommand = intent.kind === "command";
  const isObstructed = isCommand && intent.operations.length > 0 && !isView && hasComplaint(text);
  let input = intent.longInput;
  for (const operation of intent.operations) {
    const holds = !!operation.isEarly && (!isCommand || !!outcome.exitCode);
    const isMade = (isDone || holds) && !isObstructed;
    // A command that failed may have done some of its work first.
    const isVoid =
      !mayHaveRun && !holds && !(isCommand && outcome.verdict === "failed" && mayChange(operation));
    if (operation.type === "write" && !isMade) input = intent.wholeInput ?? input;
    if (isVoid || (operation.type === "view" && !showsFile)) continue;
    applyOperation(reading.files, operation, {
      at,
      kept,
      isDone: isMade,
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
  const isSpokenFor = words.some(({ by }) => by === "answers" || by === "plan");
  const isListed = isView
    ? showsFile
    : intent.operations.length > 0
      ? isDone && intent.operations.some(({ type }) => type !== "name" && type !== "doubt")
      : mayHaveRun && !intent.plan;
  const isCovered =
    isSpokenFor || intent.speech !== undefined || (intent.isCovered === true && isListed);
  const call: Called = {
    type: "called",
    kind: intent.kind,
    label: intent.longInput ? shortened(intent.label, SHORT_LABEL) : intent.label,
    inputLines: kept || isOld || isCovered || !input ? undefined : linesOfInput(input),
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
    const job = followJob(reading.jobs, reading.events, call) ?? finished.job;
    compareWithEarlier(reading, call);
    trackCall(reading, call, job);
  }
  // A turn that stays needs an outcome for its mask.
  if (kept || !isCovered || isCommand) reading.events.add(call);
  for (const { by, text: said, in: half } of words)
    reading.events.add({
      type: "said",
      by,
      text: said,
      at,
      keptIn: kept?.[half],
      reference: half === "result" ? reference : undefined,
    });
}
