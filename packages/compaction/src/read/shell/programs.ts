// What programs do to the files among their arguments. To add one, add a row: a test runs each sample.
import type { ShellStep } from "./steps.js";

export type Effect =
  /** It prints them, or some of their lines. */
  | "reads"
  /** It prints names or history. */
  | "lists"
  /** It does nothing that matters alone. */
  | "prepares"
  | "rewrites"
  | "appends"
  /** It rewrites those that are files, and the files in those that are folders. */
  | "restores"
  | "removes"
  /** The last is made from the others. */
  | "copies"
  | "moves"
  /** It may rewrite them or, with none, any file, and leaves most of their text as it was. */
  | "formats"
  /** The same for any file, whatever it names. */
  | "disturbs all"
  /** The same, but it prints the names of those that it changed. */
  | "patches";

/** A pattern is tried on the program and its arguments, joined by spaces. The first that matches counts. */
type Row = [effect: Effect, pattern: RegExp, sample: string];

// prettier-ignore
export const PROGRAMS: Row[] = [
  ["lists", /^git (?:rm .*--cached|restore (?!.*(?:--worktree|-W)).*(?:--staged|-S)\b|stash (?:list|show|drop|clear)|(?:checkout -[bB]|switch -[cC]) \S+$)/, "git rm --cached a.py"],
  ["lists", /^(?:git (?:rm|mv|clean|apply)|patch) (?:.* )?(?:-n|--dry-run|--check|--stat)(?: |$)/, "git mv --dry-run a.py b.py"],
  ["rewrites", /^(?:g?sed|perl) (?:.* )?(?:-[nEersuzp0l]{0,4}i|--in-place)/, "sed -E -i.bak s/a/b/ a.py"],
  ["disturbs all", /^git checkout -[bB] /, "git checkout -b fix/node.js main"],
  ["restores", /^git (?:restore |checkout (?:\S+ )?(?:-- |\.$|\S+\.[a-z]{2,5}(?: |$)))/, "git checkout HEAD -- a.py"],
  ["appends", /^tee (?:-a|--append) /, "tee -a a.py"],
  ["rewrites", /^tee /, "tee a.py"],
  ["removes", /^(?:rm|unlink|git rm|remove-item) /i, "rm -f a.py"],
  ["copies", /^(?:cp|copy-item) /i, "cp b.py a.py"],
  ["moves", /^(?:mv|git mv|move-item) /i, "git mv a.py b.py"],
  ["disturbs all", /^git (?:checkout|switch|stash|reset .*--hard|pull|merge|rebase|revert|cherry-pick|apply|am|clean)(?: |$)/, "git stash"],
  ["patches", /^patch(?: |$)/, "patch -p1"],
  ["reads", /^(?:cat|head|tail|g?sed|nl|less|[ef]?grep|rg|get-content)(?: |$)/i, "grep -n total a.py"],
  ["lists", /^(?:ls|find(?!.* -(?:exec|delete))|wc|gh|git (?:log|show|diff|status|blame|grep))(?: |$)/, "git log -- a.py"],
  ["prepares", /^(?:echo|printf|pwd|mkdir|export|set|sleep|true)(?: |$)/, "echo rm a.py"],
  ["disturbs all", /^(?:find|xargs) .*(?:\b(?:sed|perl) -\w*i|\b(?:rm|mv)\b|-delete)|^(?:set-content|add-content|out-file) /i, "xargs sed -i s/a/b/"],
  ["formats", /^(?!.*(?:--check|--diff|--dry-run|:check))(?:(?:black|isort|rustfmt)(?: |$)|\S+ (?:run )?(?:fmt|format|fix|\S+:fix)(?: |$)|.* --(?:write|fix|in-place)(?: |$)|(?:prettier|gofmt|goimports|shfmt) (?:.* )?-w |clang-format (?:.* )?-i )/, "prettier --write a.py"],
];

/** The first argument of these is a script or a pattern, unless an option gives that. */
const TAKES_A_SCRIPT = /^(?:g?sed|perl|[ef]?grep|rg)$/;
const GIVES_THE_SCRIPT = /^-[a-zA-Z0]{0,4}[ef]$/;
const TAKES_A_VALUE = /^(?:-[ABCgmt]|--(?:glob|include|exclude|source|type|max-count))$/;
const LONGEST_LINE = 1000;

export function effectOf({ program, args }: ShellStep): Effect | undefined {
  const line = [program, ...args].join(" ").slice(0, LONGEST_LINE).replaceAll("\n", " ");
  return PROGRAMS.find(([, pattern]) => pattern.test(line))?.[0];
}

/** The arguments that may be paths. */
export function operandsOf({ program, args }: ShellStep): string[] {
  const dashes = args.indexOf("--");
  if (program === "git" && dashes !== -1) return args.slice(dashes + 1);
  const hasScript = TAKES_A_SCRIPT.test(program);
  const givesScript = (arg = ""): boolean => hasScript && GIVES_THE_SCRIPT.test(arg);
  const operands = args.filter((arg, at) => {
    const isBackup = args[at - 1] === "-i" && /^\.\w{1,8}$/.test(arg);
    const isValue = isBackup || givesScript(args[at - 1]) || TAKES_A_VALUE.test(args[at - 1] ?? "");
    return arg !== "" && !arg.startsWith("-") && !isValue;
  });
  const isFirstOther = program === "git" || (hasScript && !args.some((arg) => givesScript(arg)));
  return operands.slice(isFirstOther ? 1 : 0);
}

/** Formatters of one language, with the files that they touch. */
const LANGUAGES: [RegExp, RegExp][] = [
  [/^(?:go|gofmt|goimports|golangci-lint)$/, /\.go$/],
  [/^(?:black|isort|ruff)$/, /\.(?:pyi?|ipynb)$/],
  [/^(?:cargo|rustfmt)$/, /\.rs$/],
];

export function languageOf({ program }: ShellStep): RegExp | undefined {
  return LANGUAGES.find(([programs]) => programs.test(program))?.[1];
}

/** For programs that change files, the options that leave what they do, and to which files, as it seems. */
const PLAIN_OPTIONS: Partial<Record<Effect, RegExp>> = {
  rewrites: /^-(?:[nEersuzpl\d]*(?:i\S*)?|-in-place\S*)$/,
  appends: /^-(?:a|-append)$/,
  restores: /^-(?:[qfWS]+|-|-(?:worktree|staged|source)\S*)$/,
  removes: /^-(?:[rRfvq]+|-|-?(?:[Ff]orce|[Rr]ecurs\w+))$/,
  copies: /^-(?:[rRfvpa]+|-|-?[Ff]orce)$/,
  moves: /^-(?:[fv]+|-|-?[Ff]orce)$/,
};

export function hasUnknownOption({ args }: ShellStep, effect: Effect | undefined): boolean {
  const plain = effect && PLAIN_OPTIONS[effect];
  return !!plain && args.some((arg) => arg.startsWith("-") && !plain.test(arg.slice(0, 40)));
}
