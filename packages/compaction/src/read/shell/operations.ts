// What one program of a command line does to files.
import type { Doubt, FileChange, FileOperation } from "../edits.js";
import { GAP } from "../facts.js";
import { fileName, hasExtension, resolved } from "../paths.js";
import { languageOf, operandsOf, type Effect } from "./programs.js";
import { isLiteral, literalFolder, type ShellStep } from "./steps.js";

/** With a dot in its name it is taken for a file, and otherwise it may be a folder. */
const isFile = (word: string): boolean => isLiteral(word) && /[\w/]\.[A-Za-z]\w*$/.test(`/${word}`);

/** Among the arguments of a program that is not known, only these are taken for paths. */
export function isSourceFile(word: string): boolean {
  return isLiteral(word) && hasExtension(word) && /^(?:[A-Za-z]:)?[\w@~./\\-]+$/.test(word);
}

function disturbing({ folder }: ShellStep, word: string): Doubt {
  return { type: "disturb", path: isLiteral(word) ? resolved(word, folder) : literalFolder(word) };
}

function changing(
  step: ShellStep,
  word: string,
  change: FileChange,
  isSurelyFile = isFile(word),
): FileOperation {
  if (!isLiteral(word)) return disturbing(step, word);
  const path = resolved(word, step.folder);
  if (step.reach === "perhaps" || !isSurelyFile) return { type: "doubt", path };
  return { ...change, path, isEarly: step.reach === "always" && !step.isLast };
}

function writing(step: ShellStep, word: string, appends: boolean): FileOperation {
  const { program, args, document } = step;
  const text = program === "tee" || (program === "cat" && args.length === 0) ? document : undefined;
  const whole: FileChange = text === undefined ? { type: "change" } : { type: "write", text };
  const added: FileChange = { type: "replace", before: "", after: text?.trimEnd() ?? GAP };
  return changing(step, word, appends ? added : whole, true);
}

function copying(step: ShellStep, operands: readonly string[], moves: boolean): FileOperation[] {
  const [sources, target = ""] = [operands.slice(0, -1), operands.at(-1)];
  const isFolder = sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target);
  return sources.flatMap((source) => [
    ...(moves ? [changing(step, source, { type: "remove" })] : []),
    changing(step, isFolder ? `${target}/${fileName(source)}` : target, { type: "change" }),
  ]);
}

function onOperands(step: ShellStep, effect: Effect | undefined): FileOperation[] {
  const operands = operandsOf(step);
  const naming = (type: "mention" | "name", words: string[]): FileOperation[] =>
    words.map((word) => ({ type, path: resolved(word, step.folder) }));
  switch (effect) {
    case "rewrites":
    case "appends":
      return operands.map((word) => writing(step, word, effect === "appends"));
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
        ...disturbing(step, word),
        only,
      }));
    }
    case "disturbs all":
      return [{ type: "disturb", path: "" }];
    case "reads":
      return naming(
        step.reach === "perhaps" || step.mayFailUnseen ? "name" : "mention",
        operands.filter((word) => isFile(word) && !fileName(word).startsWith(".")),
      );
    default:
      return naming("name", operands.filter(isSourceFile));
  }
}

export function operationsOf(step: ShellStep, effect: Effect | undefined): FileOperation[] {
  const redirected = step.outputs.map(({ path, appends }) => writing(step, path, appends));
  return [...onOperands(step, effect), ...redirected];
}
