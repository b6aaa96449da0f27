// The words and redirections of one command.
import type { Command, CommandArgument, Redirection } from "unbash";
import { isAbsolute, LONGEST_PATH, resolved } from "../paths.js";

/** A file that a program's output goes to. */
export interface Output {
  path: string;
  appends: boolean;
  /** Whether it gets all that this program prints, and nothing else. */
  isExact: boolean;
}

/** Programs that only run another, with their own options. */
const RUNS_THE_REST =
  /^(?:(?:sudo|env|command|nice|nohup|npx|bunx|uvx|timeout|(?:uv|poetry|pipenv) run|(?:pnpm|yarn|bundle) exec|python[\d.]* -m)(?: (?:-[ug] \S+|-\S+|\w+=\S*|[\d.]+[smh]?))* )+/;
const GIT_OPTIONS = /^(?:--no-pager|-P|-[cC])$/;
/** What the shell would replace, or what no path has. */
const NOT_LITERAL = /[$`*?{}<>|;\n]/;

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

export function outputsOf(redirects: readonly Redirection[]): Output[] {
  return redirects.flatMap((redirect) => {
    if (redirect.type !== "Redirect" || !/^&?>[>|]?$/.test(redirect.operator)) return [];
    const path = redirect.target ? wordOf(redirect.target) : "";
    const isFile = !/^(?:[\d.]*$|\/dev\/|nul$|\$null$|[<>]\()/i.test(path);
    const isExact = redirect.descriptor === undefined;
    return isFile ? { path, appends: redirect.operator.endsWith(">>"), isExact } : [];
  });
}

export function discardsErrors(redirect: Redirection): boolean {
  return (
    redirect.type === "Redirect" &&
    redirect.descriptor !== undefined &&
    redirect.target?.value === "/dev/null"
  );
}

export function documentOf(redirects: readonly Redirection[]): string | undefined {
  const here = redirects.findLast((redirect) => redirect.type === "HereDoc");
  if (!here?.closing || here.operator !== "<<") return undefined;
  return here.delimiter?.quoted || !/[$`\\]/.test(here.body.text) ? here.body.text : undefined;
}

/** The program and its arguments, and the folder that git is told to work in. */
export function wordsOf({ name, args }: Command): {
  words: string[];
  ownFolder?: string | undefined;
} {
  const all = name ? [name, ...args].map(wordOf) : [];
  const opening = all.slice(0, 12).map((word) => word.replaceAll(" ", "_"));
  const runner = RUNS_THE_REST.exec(opening.join(" "))?.[0] ?? "";
  const words = all.slice(runner.split(" ").length - 1);
  let [next, ownFolder]: [number, string?] = [1];
  for (; words[0] === "git" && GIT_OPTIONS.test(words[next] ?? ""); next++) {
    if (words[next] === "-C") ownFolder = words[next + 1];
    if (/^-c$/i.test(words[next] ?? "")) next++;
  }
  return { words: words.toSpliced(1, next - 1), ownFolder };
}

/** The folder after a move to `target`, if that can be known. */
export function folderAfter(folder: string | undefined, target = "-"): string | undefined {
  const isKnown =
    target !== "-" && isLiteral(target) && (folder !== undefined || isAbsolute(target));
  const next = isKnown ? resolved(target, folder) : undefined;
  return next !== undefined && isLiteral(next) ? next : undefined;
}
