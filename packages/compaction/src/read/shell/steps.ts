// A command line as the programs that it runs, each with its folder and with how sure it is to run.
import { forEachChild, parse } from "unbash";
import type { AndOr, Command, SyntaxNode } from "unbash";
import { fileName } from "../paths.js";
import {
  discardsErrors,
  documentOf,
  folderAfter,
  outputsOf,
  wordsOf,
  type Output,
} from "./words.js";

/** Whether a program runs: in any case, if the exit code of the whole line is 0, or only perhaps. */
export type Reach = "always" | "on success" | "perhaps";

export interface ShellStep {
  /** Its name with no folder, and its arguments with no quotes. */
  program: string;
  args: string[];
  outputs: Output[];
  /** Its here-document, if the shell passes that on as it stands. */
  document: string | undefined;
  /** Empty where the line began. Absent after a move to a folder that is not known. */
  folder: string | undefined;
  reach: Reach;
  /** Whether it reads what the program before it prints. */
  isPiped: boolean;
  /** Whether the exit code of the whole line would show its failure. */
  isVouchedFor: boolean;
  /** Whether its errors are thrown away too. */
  mayFailUnseen: boolean;
  /** Whether all before it only prepared, or wrote a file, so that no failure can have stopped it. */
  isOpening: boolean;
  isLast: boolean;
}

type Context = Pick<ShellStep, "reach" | "isPiped" | "isVouchedFor" | "outputs">;

const SHELL = /^(?:ba|z|da)?sh$/;
/** These fail so seldom, and so loudly, that what follows them is as good as sure to run. */
const PREPARES = /^(?:cd|mkdir|export|set)$/;
const MOST_NESTED = 3;

export function readSteps(line: string, startFolder: string): ShellStep[] {
  const steps: ShellStep[] = [];
  let folder: string | undefined = startFolder;
  let [isOpening, mayHaveExited] = [true, false];
  let nested = 0;

  function inOwnShell(run: () => void): void {
    const before = folder;
    run();
    folder = before;
  }

  function visitScript(script: string, context: Context): void {
    const tree = parse(script);
    // PowerShell, or a line that was cut off, parses only in part.
    inOwnShell(() => visit(tree, tree.errors?.length ? { ...context, reach: "perhaps" } : context));
  }

  function visitCommand(command: Command, context: Context): void {
    const {
      words: [name = "", ...args],
      ownFolder,
    } = wordsOf(command);
    const program = fileName(name);
    const around = context.outputs.map((output) => ({ ...output, isExact: false }));
    const outputs = [...around, ...outputsOf(command.redirects)];
    const script = SHELL.test(program) && /^-\w*c$/.test(args[0] ?? "") ? args[1] : undefined;
    if (/^(?:cd|pushd|popd)$/.test(program)) folder = folderAfter(folder, args.at(-1));
    else if (program === "exit") mayHaveExited = true;
    else if (script !== undefined && nested < MOST_NESTED) {
      nested++;
      visitScript(script, { ...context, outputs });
      nested--;
    } else if (program || outputs.length > 0) {
      steps.push({
        ...context,
        ...(mayHaveExited && { reach: "perhaps" }),
        program,
        args,
        outputs,
        document: documentOf(command.redirects),
        folder: ownFolder === undefined ? folder : folderAfter(folder, ownFolder),
        mayFailUnseen: !context.isVouchedFor && command.redirects.some(discardsErrors),
        isOpening,
        isLast: false,
      });
      isOpening &&=
        PREPARES.test(program) ||
        /^(?:echo|printf)$/.test(program) ||
        (program === "cat" && args.length === 0);
    }
  }

  function visitChain({ commands, operators }: AndOr, context: Context): void {
    let { reach } = context;
    const lastOr = operators.lastIndexOf("||");
    for (const [index, command] of commands.entries()) {
      const isVouchedFor = context.isVouchedFor && index > lastOr;
      if (operators[index - 1] === "||" || (reach === "on success" && !isVouchedFor))
        reach = "perhaps";
      visit(command, { ...context, reach, isVouchedFor });
      const prepares = command.type === "Command" && PREPARES.test(command.name?.value ?? "");
      if (reach === "always" && !prepares) reach = "on success";
    }
  }

  function visit(node: SyntaxNode, context: Context): void {
    const unseen = { ...context, isVouchedFor: false };
    switch (node.type) {
      case "Command":
        return visitCommand(node, context);
      case "AndOr":
        return visitChain(node, context);
      case "Statement":
        return visit(node.command, node.background ? { ...unseen, reach: "perhaps" } : context);
      case "Redirected":
        return visit(node.command, { ...context, outputs: outputsOf(node.redirects) });
      case "BraceGroup":
        return visit(node.body, context);
      case "Subshell":
        return inOwnShell(() => visit(node.body, context));
      case "Script":
      case "CompoundList":
      case "Pipeline":
        return node.commands.forEach((command, index, { length }) => {
          const isPipe = node.type === "Pipeline";
          const isNegated = isPipe && node.prefixes.some(({ type }) => type === "Negation");
          const own = index === length - 1 && !isNegated ? context : unseen;
          visit(command, isPipe && index > 0 ? { ...own, isPiped: true } : own);
        });
      default:
        return forEachChild(node, (child) => visit(child, { ...unseen, reach: "perhaps" }));
    }
  }

  try {
    visitScript(line, { reach: "always", isPiped: false, isVouchedFor: true, outputs: [] });
  } catch (error) {
    // It nests too deeply to be read.
    if (error instanceof RangeError) return [];
    throw error;
  }
  return steps.map((step, index) => ({ ...step, isLast: index === steps.length - 1 }));
}
