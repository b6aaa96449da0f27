// What is known of a conversation. Reading makes these from messages, and a recap stores some of them.
import type { Part } from "@windrow/messages";
import { shortened } from "../text.js";
import { findMark } from "./harnesses.js";
import type { Counts, LedgerKind } from "./ledger.js";
import { publishingPart } from "./shell/publishing.js";

/** Stands for text that is left out. */
export const GAP = "[…]";

/** `unknown` claims nothing: the result is quoted, and the model reads it for itself. */
export type Verdict = "ok" | "failed" | "refused" | "running" | "unknown" | "lost";

export interface Outcome {
  verdict: Verdict;
  exitCode?: number | undefined;
  /** One line from the result: its errors, its first record or its start. */
  quote: string;
}

interface Placed {
  /** The step at which it happened. Steps count replies, and those in a stored recap are negative. */
  at: number;
  /** The part that holds it, if its turn stays in the request. Such a fact never enters the recap. */
  keptIn?: Part | undefined;
  /** Whether something that was said just before it is left out. */
  followsGap?: boolean | undefined;
  /** By which `recall` finds its whole text. */
  reference?: string | undefined;
}

export interface Said extends Placed {
  type: "said";
  /** `answers` came through a question tool, and may repeat the assistant's questions. A `note` is Windrow's. */
  by:
    | "user"
    | "answers"
    | "assistant"
    | "plan"
    | "harness"
    | "attachment"
    | "note"
    | "unreadable-recap";
  text: string;
  /** A request of the user's that the assistant has not answered yet. */
  isOpen?: boolean | undefined;
}

export interface Called extends Placed {
  type: "called";
  kind: "command" | "action" | "lookup" | "report";
  /** The command, or the tool with its arguments. */
  label: string;
  /** The folder that a command was given. It is stored only as part of the label. */
  folder?: string | undefined;
  /** The lines of its script, or of a long text among its arguments. */
  inputLines?: string[] | undefined;
  /** Absent where a version 1 recap recorded none. */
  outcome?: Outcome | undefined;
  /** Lines of the result. A JSON record is indented under the one that holds it. */
  lines: string[];
  /** How many lines the whole result has, where `outcome.quote` is not all of it. */
  length?: number | undefined;
  /** How often it was called with the same outcome, if more than once. */
  times?: number | undefined;
  later?: "worked later" | "run again later" | "checked later" | "ended later" | undefined;
  /** What the caller says that its tool is worth, beside others. Not stored. */
  worth?: number | undefined;
}

export type Event = Said | Called;

export interface FileLine {
  text: string;
  /** When the agent last saw it, wrote it or edited beside it. */
  at: number;
  /** How many lines came with it: one of five was looked at more closely than one of a thousand. */
  among: number;
  isWritten?: boolean | undefined;
  /** Whether a command that may have rewritten it has run since. */
  mayHaveChanged?: boolean | undefined;
  number?: number | undefined;
  keptIn?: Part | undefined;
}

export interface KnownFile {
  path: string;
  /** What the folded turns did to it. Absent if only turns that stay have touched it. */
  status?: "read" | "changed" | "removed" | undefined;
  touches: { at: number; isEdit: boolean }[];
  /** Its text as last seen, each line once, with `GAP` where lines are not known. */
  lines: FileLine[];
}

export interface Facts {
  /** Oldest first. */
  events: Event[];
  /** The one touched last comes last. */
  files: KnownFile[];
  todos: string[];
  skills: string[];
  /** How many entries have had no room, over all compactions. */
  omitted: Counts;
  /** Whether something that was said after the last of `events` is left out. */
  endsInGap?: boolean | undefined;
}

export function noFacts(): Facts {
  return { events: [], files: [], todos: [], skills: [], omitted: {} };
}

export function isUsers(event: Event): boolean {
  return event.type === "said" && (event.by === "user" || event.by === "answers");
}

/** Whether it is a notice that passes on what the user typed while the agent worked. */
export function relaysUser(event: Event): boolean {
  return event.type === "said" && event.by === "harness" && !!findMark("interjection", event.text);
}

const IN_FOLDER = / \(in [^()]{1,61}\)$/;

export const withoutFolder = (label: string): string => label.replace(IN_FOLDER, "");

export function inFolder(label: string, folder: string | undefined): string {
  return folder ? `${withoutFolder(label)} (in ${folder})` : label;
}

export function wentWrong({ outcome }: Pick<Called, "outcome">): boolean {
  return outcome?.verdict === "failed" || outcome?.verdict === "refused";
}

const BRIEF = { label: 170, quote: 100, line: 70 };

/** The start of a long line of a result. A record's first fields say which it is. */
export function briefLine(line: string): string {
  return line.length > 2 * BRIEF.line ? shortened(line, BRIEF.line) : line;
}

/** A call with only the start of its label and of its quote. A command's long output is left out whole. */
export function briefCall(call: Called): Called {
  const label = shortened(call.label, BRIEF.label);
  if (!call.outcome) return { ...call, label };
  const { verdict, quote } = call.outcome;
  const isRoutine =
    call.kind === "command" && !call.keptIn && (verdict === "ok" || verdict === "unknown");
  const isDropped =
    isRoutine &&
    quote !== "" &&
    !publishingPart(call.label) &&
    (call.length !== undefined || quote.length > BRIEF.line);
  const outcome = { ...call.outcome, quote: isDropped ? "…" : shortened(quote, BRIEF.quote) };
  return { ...call, label, outcome, length: isDropped ? undefined : call.length };
}

const LEDGER_KIND: Record<Said["by"] | Called["kind"], LedgerKind> = {
  user: "requests",
  answers: "requests",
  "unreadable-recap": "requests",
  assistant: "remarks",
  plan: "remarks",
  harness: "notices",
  attachment: "notices",
  note: "notices",
  command: "commands",
  action: "actions",
  lookup: "lookups",
  report: "lookups",
};

export function ledgerKindOfFile({ status }: KnownFile): LedgerKind | undefined {
  return status === "removed" ? "changed" : status;
}

export function ledgerKind(event: Event): LedgerKind {
  if (event.type === "said") return LEDGER_KIND[event.by];
  return wentWrong(event) ? "errors" : LEDGER_KIND[event.kind];
}
