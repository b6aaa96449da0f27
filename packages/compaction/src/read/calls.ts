// Enters finished calls among the facts, each in the light of those before it.
import type { Part } from "@windrow/messages";
import { isCutJson } from "../json.js";
import { shortened } from "../text.js";
import { wordsCarried } from "./carried-words.js";
import type { FileOperation } from "./edits.js";
import { inFolder, wentWrong, type Called, type Event, type Facts } from "./facts.js";
import { applyOperation, mayChange, type Files } from "./files.js";
import { isSilence, linesOfInput, type FinishedCall } from "./finished-call.js";
import { SHORT_LABEL } from "./intent.js";
import { followJob, trackJob, type Jobs } from "./jobs.js";
import { fileName } from "./paths.js";
import { complaintsIn } from "./shell/command.js";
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
const SKILL_FILE = /([^/\\]{1,120})[/\\]SKILL\.md$/;
const MOST_ALIKE = 16;

/** The same command in another folder is another call. */
const keyOf = ({ label, folder }: Called): string => inFolder(label, folder);

export function trackCall(reading: Reading, call: Called, job?: string): void {
  reading.byLabel.set(keyOf(call), [
    ...(reading.byLabel.get(keyOf(call)) ?? []).slice(-MOST_ALIKE),
    call,
  ]);
  trackJob(reading.jobs, call, job);
}

/** An old error that reads as current would send the agent after a fault that it has mended. */
function compareWithEarlier(reading: Reading, call: Called): void {
  const earlier = reading.byLabel.get(keyOf(call)) ?? [];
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
  if (call.outcome?.verdict === "running") return;
  for (const other of earlier)
    if (other.outcome?.verdict === "running") other.later ??= "run again later";
  if (wentWrong(call)) return;
  for (const other of earlier.filter(wentWrong)) {
    if (other.later !== "worked later")
      other.later = call.outcome?.verdict === "ok" ? "worked later" : "run again later";
  }
}

function isDone({ outcome, isPartial }: FinishedCall): boolean {
  const isSilent = outcome.verdict === "unknown" && isSilence(outcome.quote) && !isPartial;
  return outcome.verdict === "ok" || outcome.exitCode === 0 || isSilent;
}

const wentThrough = (call: FinishedCall): boolean =>
  !wentWrong(call) && call.outcome.verdict !== "lost";

/** The path of the file whose text the result is. */
function fileShown(call: FinishedCall): string | undefined {
  const { intent, outcome, text, isPartial } = call;
  const [view] = intent.operations;
  if (view?.type !== "view" || !wentThrough(call)) return undefined;
  const isCutEnvelope = isCutJson(text) && !JSON_FILE.test(view.path);
  const isText =
    outcome.verdict === "ok" ||
    isPartial ||
    text.trim().includes("\n") ||
    text.length > LEAST_FILE_TEXT;
  return isText && !isCutEnvelope ? view.path : undefined;
}

function holdsAfter({ holds }: FileOperation, { outcome, hasRun }: FinishedCall): boolean {
  if (holds === "on any exit" && outcome.exitCode !== undefined) return true;
  return holds === "always" || (holds !== undefined && hasRun === true);
}

/** Applies the call to the files, and says whether each text that it writes is known to be written. */
function enterOperations(
  files: Files,
  call: FinishedCall,
  showsFile: boolean,
  { at, kept, isOld }: Place,
): boolean {
  const { intent, outcome } = call;
  const isCommand = intent.kind === "command";
  const complaints = isCommand && intent.operations.length > 0 ? complaintsIn(call.text) : "";
  // A command that failed may have done some of its work first, and a lost call all of it.
  const mayHaveWorked = outcome.verdict === "lost" || (isCommand && outcome.verdict === "failed");
  const text = showsFile ? call.text : undefined;
  let isAllWritten = true;
  for (const operation of intent.operations) {
    const holds = holdsAfter(operation, call);
    const isMade = (isDone(call) || holds) && !complaints;
    if (operation.type === "write" && !isMade) isAllWritten = false;
    const counts =
      operation.type === "view"
        ? text !== undefined
        : wentThrough(call) || holds || (mayHaveWorked && mayChange(operation));
    const isUnread =
      operation.type === "mention" && complaints.includes(`${fileName(operation.path)}: `);
    if (counts && !isUnread)
      applyOperation(files, operation, { at, kept, isOld, text, isDone: isMade });
  }
  return isAllWritten;
}

function enterLists(reading: Reading, call: FinishedCall, shownPath = ""): void {
  const { todos, skill = SKILL_FILE.exec(shownPath)?.[1] } = call.intent;
  if (todos) reading.todos = updateTodos(reading.todos, todos, call.outcome.quote);
  if (skill) reading.skills = [...reading.skills.filter((name) => name !== skill), skill];
}

/** Whether the lists of files, to-dos and skills now say what the call did. */
function isListed(call: FinishedCall, showsFile: boolean): boolean {
  const { isCovered, operations, plan } = call.intent;
  if (!isCovered) return false;
  if (operations.length === 0) return wentThrough(call) && !plan;
  if (operations[0]?.type === "view") return showsFile;
  return isDone(call) && operations.some(({ type }) => type !== "name" && type !== "doubt");
}

export function enterCall(reading: Reading, finished: FinishedCall, place: Place): void {
  const { intent, outcome, lines } = finished;
  const { at, kept, isOld, reference, worth } = place;
  const shownPath = fileShown(finished);
  const showsFile = shownPath !== undefined;
  const isAllWritten = enterOperations(reading.files, finished, showsFile, place);
  if (!kept && wentThrough(finished)) enterLists(reading, finished, shownPath);

  const input = (!isAllWritten && intent.wholeInput) || intent.longInput;
  const words = wordsCarried(finished);
  const isSpokenFor = words.some(({ by }) => by === "answers" || by === "plan");
  const isCovered = isSpokenFor || intent.speech !== undefined || isListed(finished, showsFile);
  const call: Called = {
    type: "called",
    kind: intent.kind,
    label: intent.longInput ? shortened(intent.label, SHORT_LABEL) : intent.label,
    folder: intent.folder,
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
  if (kept || !isCovered || intent.kind === "command") reading.events.add(call);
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
