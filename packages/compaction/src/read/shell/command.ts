// What a shell command does to files, as far as its text shows.
import { isDoubt, unescapeLiteral, type FileOperation } from "../edits.js";
import { resolved } from "../paths.js";
import { isSourceFile, operationsOf } from "./operations.js";
import { effectOf } from "./programs.js";
import { readSteps, type ShellStep } from "./steps.js";
import { isLiteral } from "./words.js";

const PRINTS_A_FILE = /^(?:cat(?: -n)?|nl(?: -ba)?|get-content(?: -raw)?)$/i;
const PICKS_LINES = /^(?:(?:head|tail)(?: -n)?(?: [-+]?\d+)?|sed -n \d+,[\d$]+p)$/;
const SCRIPT_WRITES = /, ?\\?['"][wa]b?\\?['"][,)]|\.write_text\(|\bwriteFile(?:Sync)?\(/;

/** How the shell, and the programs that change files, say that they could not. */
const COMPLAINT =
  /^(?:[\w/]{0,40}\/)?(?:(?:ba|z|da)?sh|\(eval\)|sudo|cd|g?sed|rm|unlink|mv|cp|tee|cat|mkdir|fatal|rg|grep|head|tail|nl)(?::\w{1,12}){0,2}: .*|^error: pathspec .*|^Can't (?:open|do inplace).*/gm;

const LONGEST_COMPLAINTS = 4000;
/** A command that puts more places than this in doubt is taken to put all in doubt. */
const MOST_DOUBTS = 40;

export interface ShellReading {
  operations: FileOperation[];
  /** Whether it shows files or history, whose errors are not its own. */
  shows: boolean;
  /** Whether a program that does some work could fail, and the line still exit with 0. */
  hidesFailure: boolean;
}

/** The files that a script names in quotes, if it writes any. */
function filesInDoubt(command: string): string[] {
  if (!SCRIPT_WRITES.test(command)) return [];
  return [...new Set(command.split(/\\?['"]/).filter(isSourceFile))];
}

/** One program that prints one file, perhaps through others that pick a range of its lines. */
function viewIn([first, ...filters]: readonly ShellStep[]): FileOperation | undefined {
  const path = first?.args.at(-1);
  if (first?.folder === undefined || !path || path.startsWith("-") || !isLiteral(path))
    return undefined;
  const [opening = "", ...rest] = [
    [first.program, ...first.args.slice(0, -1)],
    ...filters.map(({ program, args }) => [program, ...args]),
  ].map((words) => words.join(" "));
  const isView =
    (PRINTS_A_FILE.test(opening) || PICKS_LINES.test(opening)) &&
    rest.every((line, at) => PICKS_LINES.test(line) && filters[at]?.isPiped) &&
    [first, ...filters].every(({ outputs }) => outputs.length === 0);
  if (!isView) return undefined;
  const ranges = [opening, ...rest].filter((line) => PICKS_LINES.test(line));
  const firstLine =
    ranges.length === 1 && /^(?:sed -n |tail -n \+)(\d+)/.exec(ranges[0] ?? "")?.[1];
  return {
    type: "view",
    path: resolved(path, first.folder),
    isWhole: ranges.length === 0,
    firstLine: Number(firstLine) || undefined,
  };
}

export function readCommand(command: string, workingFolder = ""): ShellReading {
  const steps = readSteps(command, workingFolder);
  const view = viewIn(steps);
  if (view) return { operations: [view], shows: true, hidesFailure: false };

  const folder = steps.at(-1)?.folder;
  const reading: ShellReading = {
    operations: filesInDoubt(command).map((name) => ({
      type: "doubt",
      path: resolved(name, folder),
    })),
    shows: false,
    hidesFailure: steps.length === 0,
  };
  for (const step of steps) {
    const effect = effectOf(step);
    const shows = effect === "reads" || effect === "lists";
    for (const operation of operationsOf(step, effect)) reading.operations.push(operation);
    reading.shows ||= shows && !step.isPiped && step.outputs.length === 0;
    reading.hidesFailure ||= !shows && effect !== "prepares" && !step.isVouchedFor;
  }
  const doubts = reading.operations.filter(isDoubt);
  if (doubts.length <= MOST_DOUBTS) return reading;
  const type = doubts.some((each) => each.type === "doubt") ? "doubt" : "disturb";
  const others = reading.operations.filter((each) => !isDoubt(each));
  return { ...reading, operations: [{ type, path: "" }, ...others] };
}

export function complaintsIn(printed: string): string {
  return (printed.match(COMPLAINT) ?? []).join("\n").slice(0, LONGEST_COMPLAINTS);
}

/** The commands that a script passes to a shell tool, as in `run({ cmd: "make" })`. */
export function commandsInScript(script: string): string[] {
  const literals = script.matchAll(
    /\b(?:cmd|command)"? ?[:=] ?(["'`])((?:(?!\1)[^\\]|\\[^]){1,2000})/g,
  );
  return [...literals].map(([, , literal = ""]) => unescapeLiteral(literal));
}
