import { splitOutsideGroups } from "../parse/loose.js";
import { valueOf } from "../render/arguments.js";
import type { Definition, Values } from "../types.js";
import { matchesCommand, simpleCommands, withoutIdleQuotes } from "./commands.js";
import { mayRun } from "./denied-commands.js";
import { isAbsolute, matchesGlob, normalizePath } from "./paths.js";
import { readCommandLine } from "./shell.js";
import { type Subjects, subjectsOf } from "./subjects.js";
import {
  canonicalName,
  inSet,
  matchesBareName,
  matchesLoosely,
  matchesName,
} from "./tool-names.js";

export interface ToolCall {
  name: string;
  /** The parsed input, of any shape. */
  input?: unknown;
  /** Other names that files may use for this tool, such as `Bash` for a tool named `run`. */
  aliases?: readonly string[] | undefined;
}

export interface ToolCheckOptions {
  /** Makes `allowedTools` a limit for an inline skill or command too. */
  limitInline?: boolean | undefined;
  /** The folder that relative paths start from. Without it, no relative rule allows an absolute path. */
  root?: string | undefined;
  /** Values for `${NAME}` in a rule. */
  vars?: Values | undefined;
}

export interface ToolVerdict {
  /** False where the definition forbids the call. True grants nothing: it is only no objection. */
  allowed: boolean;
  /** Whether `allowedTools` covers the call, for an approval hook to weigh. */
  expected: boolean;
  /** A sentence or two, fit to show to the model. */
  reason: string;
}

interface Rule {
  text: string;
  name: string;
  /** Undefined where the rule covers every call of the tool. */
  patterns: string[] | undefined;
}

/** Checks a call against a definition's tool lists. A deny always wins. */
export function checkToolCall(
  { frontmatter, kind, dialect }: Pick<Definition, "frontmatter" | "kind" | "dialect">,
  call: ToolCall,
  { limitInline = false, root, vars }: ToolCheckOptions = {},
): ToolVerdict {
  const { allowedTools = [], disallowedTools = [], noTools, executionMode } = frontmatter;
  const names = [call.name, ...(call.aliases ?? [])];
  const subjects = subjectsOf(call.input, names.map(canonicalName));
  const isNamed = ({ name: rule, patterns }: Rule): boolean =>
    names.some((name) => matchesName(rule, name) || inSet(rule, Boolean(patterns), name, dialect));
  const isNamedLoosely = ({ name: rule }: Rule): boolean =>
    names.some((name) => matchesLoosely(rule, name)) || matchesBareName(rule, call.name);

  const denial = disallowedTools
    .map((text) => parseRule(text, vars))
    .filter((rule) => isNamed(rule) || isNamedLoosely(rule))
    .find((rule) => denies(rule, subjects, root));
  if (denial) {
    const reason = `This call of ${call.name} is denied by the rule ${denial.text}.`;
    return { allowed: false, expected: false, reason };
  }

  const rules = noTools ? [] : allowedTools.map((text) => parseRule(text, vars)).filter(isNamed);
  if (covers(rules, subjects, root)) {
    return { allowed: true, expected: true, reason: "The allowed tools cover this call." };
  }
  const isLimit = limitInline || kind === "agent" || executionMode === "fork";
  if (!isLimit || (!noTools && allowedTools.length === 0)) {
    return { allowed: true, expected: false, reason: "No rule limits this call." };
  }
  const isOpaque =
    rules.length > 0 && subjects.type === "command" && !subjects.values.every(simpleCommands);
  const advice = isOpaque ? " Write it with no substitution, subshell or redirection." : "";
  const reason = noTools
    ? "No tools are allowed here."
    : `This call of ${call.name} is not covered by the allowed tools: ${allowedTools.join(", ")}.${advice}`;
  return { allowed: false, expected: false, reason };
}

/** False only where no input could make `checkToolCall` allow the tool, so it need not be offered. */
export function mayUseTool(
  definition: Pick<Definition, "frontmatter" | "kind" | "dialect">,
  tool: Omit<ToolCall, "input">,
  options: ToolCheckOptions = {},
): boolean {
  const { frontmatter, dialect } = definition;
  const names = [tool.name, ...(tool.aliases ?? [])];
  const allowedTools = (frontmatter.allowedTools ?? []).map((text) => {
    const { name: rule, patterns } = parseRule(text, options.vars);
    if (!patterns) return text;
    return names.some((name) => inSet(rule, true, name, dialect)) ? tool.name : rule;
  });
  const disallowedTools = (frontmatter.disallowedTools ?? []).filter(
    (text) => !parseRule(text, options.vars).patterns,
  );
  const lists = { ...frontmatter, allowedTools, disallowedTools };
  return checkToolCall({ ...definition, frontmatter: lists }, tool, options).allowed;
}

function parseRule(text: string, vars: Values | undefined): Rule {
  const open = text.indexOf("(");
  if (open < 0) return { text, name: text.trim(), patterns: undefined };
  const inner = text
    .slice(open + 1)
    .replace(/\)\s*$/, "")
    .trim();
  const patterns = splitPatterns(inner).map((part) =>
    part.replace(/\$\{(\w+)\}/g, (token, name: string) => valueOf(vars, name) ?? token),
  );
  const coversAll = inner === "" || patterns.includes("*");
  return { text, name: text.slice(0, open).trim(), patterns: coversAll ? undefined : patterns };
}

/** `git add:*, git commit:*` is two patterns, but `cut -d, -f1:*` is one. */
function splitPatterns(inner: string): string[] {
  if (inner.startsWith("!")) return inner.split(/, *(?=!)/);
  const hasOwnComma = /(?<!\*),(?! +[^ -])/.test(inner.replace(/\{[^{}]*\}/g, ""));
  return hasOwnComma ? [inner] : splitOutsideGroups(inner, /,/);
}

function denies(rule: Rule, subjects: Subjects, root?: string): boolean {
  const { patterns } = rule;
  const { type, values } = subjects;
  // With nothing to hold the pattern against, there is no telling that it does not apply.
  if (!patterns || values.length === 0) return true;
  if (patterns[0]?.startsWith("!")) {
    const exceptions = patterns.map((pattern) => pattern.slice(1));
    return !covers([{ ...rule, patterns: exceptions }], subjects, root);
  }
  return values.some((value) => {
    const line = type === "command" ? readCommandLine(value) : undefined;
    return patterns.some((pattern) => {
      if (pattern.startsWith("domain:")) return inDomain(pattern, value) ?? true;
      if (type === "command") return !line || mayRun(pattern, line);
      const anywhere = `**/${pattern.replace(/^(~|\.)?\/+/, "")}`;
      const path = normalizePath(root && !isAbsolute(value) ? `${root}/${value}` : value);
      return matchesGlob(anywhere, path.replace(/^(\.\.\/)+/, ""), true) ?? true;
    });
  });
}

function covers(rules: Rule[], { type, values }: Subjects, root?: string): boolean {
  if (rules.some((rule) => !rule.patterns)) return true;
  const patterns = rules.flatMap((rule) => rule.patterns ?? []);
  const coversOne = (value: string): boolean => {
    if (patterns.some((pattern) => pattern.startsWith("domain:") && inDomain(pattern, value))) {
      return true;
    }
    if (type === "path") return patterns.some((pattern) => coversPath(pattern, value, root));
    if (patterns.some((pattern) => pattern === value && !pattern.includes("*"))) return true;
    const commands = simpleCommands(value) ?? [];
    const fits = (pattern: string, command: string): boolean =>
      matchesCommand(pattern, command) ||
      matchesCommand(withoutIdleQuotes(pattern), withoutIdleQuotes(command));
    return (
      commands.length > 0 &&
      commands.every((command) => patterns.some((pattern) => fits(pattern, command)))
    );
  };
  return values.length > 0 && values.every(coversOne);
}

/** As in Claude Code, `/src` starts at the root and `//etc` is absolute. */
function coversPath(pattern: string, value: string, root?: string): boolean {
  const path = normalizePath(value, root);
  if (path.split("/", 1)[0] === "..") return false;
  const isAbsoluteRule = /^(\/\/|~|[a-z]:)/i.test(pattern);
  if (!isAbsoluteRule) return !isAbsolute(path) && matchesGlob(pattern, path) === true;
  const full = root && !isAbsolute(path) ? normalizePath(`${root}/${path}`) : path;
  return isAbsolute(full) && matchesGlob(pattern.replace(/^\/\//, "/"), full) === true;
}

/** Whether the URL's host is the domain or lies under it. Undefined where it is no URL. */
function inDomain(pattern: string, url: string): boolean | undefined {
  const host = URL.canParse(url) ? new URL(url).hostname.replace(/\.$/, "") : "";
  const domain = pattern.slice("domain:".length).trim().toLowerCase();
  if (!host) return undefined;
  return domain === "*" || host === domain || host.endsWith(`.${domain.replace(/^\*\./, "")}`);
}
