// All that a command line may run, as far as its text shows.
import { forEachChild, parse, type Command, type CommandArgument, type SyntaxNode } from "unbash";
import { findFirstRunnable, isPrinter, isShell } from "./programs.js";

/** Text inside text is parsed again. This bounds how much, as a multiple of the line. */
const MOST_PARSES = 24;

export interface SimpleCommand {
  /** Without quotes, assignments and redirections. */
  words: string[];
  /** From this word on, each may start a command of its own. */
  firstRunnable: number | undefined;
}

export interface Reading {
  commands: SimpleCommand[];
  /** The line and each script inside it, for rules that span a pipe or a redirection. */
  scripts: string[];
}

function toText(argument: CommandArgument): string {
  const { text } = argument;
  if (argument.type === "Assignment") return text;
  // Bash would drop the backslashes of a Windows path.
  return /^(?:[a-z]:|\.\.?)\\/i.test(text) ? text : argument.value;
}

function listInputs({ redirects }: Command): string[] {
  return redirects.flatMap((redirect) => {
    if (redirect.type === "HereDoc") return redirect.body.text;
    return redirect.type === "HereString" ? (redirect.target?.value ?? []) : [];
  });
}

/** For text that is not Bash, such as PowerShell or a line of Python: each run of words counts. */
function splitLoosely(script: string): SimpleCommand[] {
  return script
    .split(/[;&|\n(){}`]/)
    .map((part) => ({ words: part.match(/[^\s"',[\]]+/g) ?? [], firstRunnable: 1 }));
}

/** Undefined where the line nests too deeply to be read to its end. */
export function readCommandLine(line: string): Reading | undefined {
  const commands: SimpleCommand[] = [];
  const scripts = new Set([line]);
  const printed: string[] = [];
  let hasShell = false;

  function noteScript(text: string): void {
    if (/[\s;&|(`]/.test(text)) scripts.add(text.replace(/^[\w.-]+=!?/, ""));
  }

  function noteCommand(node: Command): void {
    if (!node.name) return;
    const words = [node.name, ...node.args].map(toText);
    const firstRunnable = findFirstRunnable(words);
    const [program = "", ...rest] = words;
    commands.push({ words, firstRunnable });
    if (isPrinter(program)) {
      printed.push([rest.join(" ").replaceAll("\\n", "\n"), ...listInputs(node)].join("\n"));
    }
    if (firstRunnable === undefined) return;
    const runnable = words.slice(firstRunnable);
    hasShell ||= isShell(program) || runnable.some((word) => word !== "." && isShell(word));
    [...runnable, ...listInputs(node)].forEach(noteScript);
  }

  let left = MOST_PARSES * (line.length + 100);
  // A set's iterator also reaches what is added on the way.
  for (const script of scripts) {
    let isBash = true;
    const pending: SyntaxNode[] = [parse(script)];
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (node.type === "Script") {
        if ((left -= node.end - node.pos) < 0) return undefined;
        if (node.errors?.length) isBash = false;
      }
      if (node.type === "Command") noteCommand(node);
      if (node.type === "Assignment" && node.value.type === "Word") noteScript(node.value.value);
      forEachChild(node, (child) => pending.push(child));
    }
    if (!isBash) for (const command of splitLoosely(script)) commands.push(command);
    if (hasShell) for (const text of printed.splice(0)) scripts.add(text);
  }
  return { commands, scripts: [...scripts] };
}
