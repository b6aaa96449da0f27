// Reads each call alone, and then what only all of them together show.
import type { Part } from "@windrow/messages";
import { readOnlyHints, ruleFor, type ToolRules } from "../tool-rules.js";
import { inFolder, wentWrong } from "./facts.js";
import { readFinishedCall, type FinishedCall } from "./finished-call.js";
import type { Call } from "./spelled-call.js";

export interface ReadOptions {
  toolRules?: ToolRules | undefined;
  tools?: unknown;
  recallTool?: string | undefined;
}

/** A label names its folder where there are several, and where a later recap must tell if it was run again. */
function nameFolders(calls: readonly FinishedCall[]): void {
  const folders = new Set(calls.flatMap(({ intent }) => intent.folder ?? []));
  for (const { intent, outcome } of calls) {
    const isOpen = outcome.verdict === "running" || wentWrong({ outcome });
    if (folders.size > 1 || isOpen) intent.label = inFolder(intent.label, intent.folder);
  }
}

/** Some shell tools state an exit code only if it is not 0. One that has done so, and no more, is such a tool. */
function noteSilentSuccesses(commands: readonly FinishedCall[]): void {
  const outcomes = commands.map(({ outcome }) => outcome);
  const statesSuccess = outcomes.some(
    ({ verdict, exitCode }) => verdict === "ok" || exitCode === 0,
  );
  if (statesSuccess || !outcomes.some(({ exitCode }) => exitCode)) return;
  for (const call of commands) call.hasRun = call.outcome.verdict === "unknown";
}

export function readCalls(
  calls: ReadonlyMap<Part, Call>,
  old: ReadonlySet<Part>,
  options: ReadOptions,
): Map<Part, FinishedCall> {
  const hints = readOnlyHints(options.tools);

  function readCall(call: Call, answer: Part): FinishedCall {
    const [hint, rule] = [hints.get(call.name), ruleFor(call.name, options)];
    const read = readFinishedCall(call, answer, rule, old.has(answer));
    // A hint only settles whether a call changes anything: a read-only tool may still show a file.
    const isMistaken =
      !rule?.kind && hint !== undefined && read.intent.kind === (hint ? "action" : "lookup");
    const kind = hint ? "lookup" : "action";
    return isMistaken ? readFinishedCall(call, answer, { ...rule, kind }, old.has(answer)) : read;
  }

  const all = new Map<Part, FinishedCall>();
  const commandsByTool = new Map<string, FinishedCall[]>();
  for (const [answer, call] of calls) {
    const read = readCall(call, answer);
    all.set(answer, read);
    if (read.intent.kind === "command" && !commandsByTool.get(call.name)?.push(read))
      commandsByTool.set(call.name, [read]);
  }
  commandsByTool.forEach(noteSilentSuccesses);
  nameFolders([...all.values()]);
  return all;
}
