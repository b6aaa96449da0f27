// What one program of a command line does to files.
import type { FileChange, FileOperation } from "../edits.js";
import { GAP } from "../facts.js";
import { fileName, hasExtension, isAbsolute, resolved } from "../paths.js";
import { hasUnknownOption, languageOf, operandsOf, type Effect } from "./programs.js";
import type { ShellStep } from "./steps.js";
import { isLiteral, literalFolder, type Output } from "./words.js";

/** With a dot in its name it is taken for a file, and otherwise it may be a folder. */
const isFile = (word: string): boolean => isLiteral(word) && /[\w/]\.[A-Za-z]\w*$/.test(`/${word}`);

/** Among the arguments of a program that is not known, only these are taken for paths. */
export function isSourceFile(word: string): boolean {
  return isLiteral(word) && hasExtension(word) && /^(?:[A-Za-z]:)?[\w@~./\\-]+$/.test(word);
}

/** The place that `word` names, or else a folder that holds all that it can mean. */
function placeOf({ folder }: ShellStep, word: string): string {
  if (!isLiteral(word)) return literalFolder(word);
  // A file that is known by a relative path may lie in the step's folder, wherever that is.
  return resolved(word) === "" && isAbsolute(folder ?? "") ? "" : resolved(word, folder);
}

/** For a word that may have been changed. One with a wildcard may mean only some of the files there. */
function doubting(step: ShellStep, word: string): FileOperation {
  return { type: isLiteral(word) ? "doubt" : "disturb", path: placeOf(step, word) };
}

function changing(
  step: ShellStep,
  word: string,
  change: FileChange,
  isSurelyFile = isFile(word),
): FileOperation {
  const { reach, folder, isOpening, isLast, program } = step;
  const isPlaced = isLiteral(word) && (folder !== undefined || isAbsolute(word));
  if (reach === "perhaps" || !isSurelyFile || !isPlaced) return doubting(step, word);
  const path = placeOf(step, word);
  if (isLast) return { ...change, path };
  const isFirst =
    isOpening && reach === "always" && /^(?:cat|echo|printf|g?sed|tee)$/.test(program);
  return { ...change, path, holds: isFirst ? "on any exit" : "unless it failed" };
}

function writing(
  step: ShellStep,
  { path, appends, isExact }: Output,
  isSurelyFile: boolean,
): FileOperation {
  const { program, args, document } = step;
  const passesOn = program === "tee" || (program === "cat" && args.length === 0);
  const text = passesOn && isExact ? document : undefined;
  const whole: FileChange = text === undefined ? { type: "change" } : { type: "write", text };
  const added: FileChange = { type: "replace", before: "", after: text?.trimEnd() ?? GAP };
  return changing(step, path, appends ? added : whole, isSurelyFile);
}

function copying(step: ShellStep, operands: readonly string[], moves: boolean): FileOperation[] {
  const [sources, target = ""] = [operands.slice(0, -1), operands.at(-1)];
  const isFolder = sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target);
  return sources.flatMap((source) => [
    changing(step, isFolder ? `${target}/${fileName(source)}` : target, { type: "change" }),
    ...(moves ? [changing(step, source, { type: "remove" })] : []),
  ]);
}

function onOperands(step: ShellStep, effect: Effect | undefined): FileOperation[] {
  const operands = operandsOf(step);
  const naming = (type: "mention" | "name", words: string[]): FileOperation[] =>
    words.map((word) => ({
      type: step.folder === undefined ? "name" : type,
      path: resolved(word, step.folder),
    }));
  if (hasUnknownOption(step, effect)) return operands.map((word) => doubting(step, word));
  switch (effect) {
    case "rewrites":
    case "appends":
      return operands.map((path) =>
        writing(step, { path, appends: effect === "appends", isExact: true }, true),
      );
    case "restores":
    case "removes":
      return operands.map((word) =>
        changing(step, word, { type: effect === "removes" ? "remove" : "change" }),
      );
    case "copies":
    case "moves":
      return copying(step, operands, effect === "moves");
    case "formats": {
      const places = operands.filter((word) => /[./]/.test(word));
      const only = languageOf(step);
      return (places.length > 0 ? places : ["*"]).map((word) => ({
        type: "disturb",
        path: placeOf(step, word),
        only,
      }));
    }
    case "patches":
      return [{ type: "disturb", path: "", patchesIn: step.folder }];
    case "disturbs all":
      return [{ type: "disturb", path: "" }];
    case "reads":
      return naming(
        step.reach === "perhaps" || step.mayFailUnseen ? "name" : "mention",
        operands.filter(
          (word) => isSourceFile(word) || (isFile(word) && /\/[^./]+\.\w+$/.test(word)),
        ),
      );
    default:
      return naming("name", operands.filter(isSourceFile));
  }
}

export function operationsOf(step: ShellStep, effect: Effect | undefined): FileOperation[] {
  const redirected = step.outputs.map((output) =>
    // A text that only looks like a command, such as a query, may have a `>` too.
    writing(step, output, effect !== undefined || isFile(output.path)),
  );
  return [...onOperands(step, effect), ...redirected];
}
