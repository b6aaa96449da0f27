// A command line as the programs that it runs, each with its folder and with how sure it is to run.
import { forEachChild, parse } from "unbash";
import type { AndOr, Command, CommandArgument, Redirection, SyntaxNode } from "unbash";
import { fileName, resolved } from "../paths.js";

/** Whether a program runs: in any case, if the exit code of the whole line is 0, or only perhaps. */
export type Reach = "always" | "on success" | "perhaps";

export interface ShellStep {
  /** Its name with no folder, and its arguments with no quotes. */
  program: string;
  args: string[];
  /** The files that its output goes to. */
  outputs: { path: string; appends: boolean }[];
  /** Its here-document, if the shell passes that on as it stands. */
  document: string | undefined;
  folder: string;
  reach: Reach;
  /** Whether it reads what the program before it prints. */
  isPiped: boolean;
  /** Whether the exit code of the whole line would show its failure. */
  isVouchedFor: boolean;
  /** Whether its errors are thrown away too. */
  mayFailUnseen: boolean;
  isLast: boolean;
}

type Context = Pick<ShellStep, "reach" | "isPiped" | "isVouchedFor" | "outputs">;

/** Programs that only run another, with their own options. */
const RUNS_THE_REST =
  /^(?:(?:sudo|env|command|nice|nohup|npx|bunx|uvx|timeout|(?:uv|poetry|pipenv) run|(?:pnpm|yarn|bundle) exec|python[\d.]* -m)(?: (?:-\S+|\w+=\S*|[\d.]+[smh]?))* )+/;
const SHELL = /^(?:ba|z|da)?sh$/;
/** These fail so seldom, and so loudly, that what follows them is as good as sure to run. */
const PREPARES = /^(?:cd|mkdir|export|set)$/;
const MOST_NESTED = 3;
/** What the shell would replace, or what no path has. */
const NOT_LITERAL = /[$`*?{}<>|;\n]/;
const LONGEST_PATH = 400;

export function isLiteral(word: string): boolean {
  return word.length <= LONGEST_PATH && !NOT_LITERAL.test(word);
}

/** The folder before the first wildcard or variable, which holds all that `word` can mean. */
export function literalFolder(word: string): string {
  const start = word.slice(0, Math.max(0, word.search(NOT_LITERAL)));
  return resolved(start.slice(0, start.lastIndexOf("/") + 1));
}

// Bash would drop the backslashes of a Windows path.
const wordOf = (word: CommandArgument): string =>
  word.type === "Assignment" || /^[\w.:-]+(?:\\[\w.-]+)+$/.test(word.text) ? word.text : word.value;

function outputsOf(redirects: readonly Redirection[]): ShellStep["outputs"] {
  return redirects.flatMap((redirect) => {
    if (redirect.type !== "Redirect" || !/^&?>[>|]?$/.test(redirect.operator)) return [];
    const path = redirect.target ? wordOf(redirect.target) : "";
    const isFile = !/^(?:$|\/dev\/|nul$|\$null$|[<>]\()/i.test(path);
    return isFile ? { path, appends: redirect.operator.endsWith(">>") } : [];
  });
}

function discardsErrors(redirect: Redirection): boolean {
  return (
    redirect.type === "Redirect" &&
    redirect.descriptor !== undefined &&
    redirect.target?.value === "/dev/null"
  );
}

function documentOf(redirects: readonly Redirection[]): string | undefined {
  const here = redirects.findLast((redirect) => redirect.type === "HereDoc");
  if (!here?.closing || here.operator !== "<<") return undefined;
  return here.delimiter?.quoted || !/[$`\\]/.test(here.body.text) ? here.body.text : undefined;
}

function wordsOf({ name, args }: Command): string[] {
  const words = name ? [name, ...args].map(wordOf) : [];
  const opening = words.slice(0, 12).map((word) => word.replaceAll(" ", "_"));
  const runner = RUNS_THE_REST.exec(opening.join(" "))?.[0] ?? "";
  return words.slice(runner.split(" ").length - 1);
}

export function readSteps(line: string, startFolder: string): ShellStep[] {
  const steps: ShellStep[] = [];
  let folder = startFolder;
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
    const [name = "", ...args] = wordsOf(command);
    const program = fileName(name);
    const outputs = [...context.outputs, ...outputsOf(command.redirects)];
    const script = SHELL.test(program) && /^-\w*c$/.test(args[0] ?? "") ? args[1] : undefined;
    if (program === "cd") {
      const target = args.at(-1) ?? "-";
      folder = target !== "-" && isLiteral(target) ? resolved(target, folder) : "";
    } else if (script !== undefined && nested < MOST_NESTED) {
      nested++;
      visitScript(script, { ...context, outputs });
      nested--;
    } else if (program || outputs.length > 0) {
      const document = documentOf(command.redirects);
      const mayFailUnseen = !context.isVouchedFor && command.redirects.some(discardsErrors);
      steps.push({
        ...context,
        mayFailUnseen,
        program,
        args,
        outputs,
        document,
        folder,
        isLast: false,
      });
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

  visitScript(line, { reach: "always", isPiped: false, isVouchedFor: true, outputs: [] });
  return steps.map((step, index) => ({ ...step, isLast: index === steps.length - 1 }));
}
