import { squash } from "../parse/keys.js";
import type { Dialect } from "../types.js";
import { matchesWildcard } from "./commands.js";

/** Names that the products give to the same tool. The first of each row stands for the rest. */
const SYNONYMS = [
  ["bash", "shell", "runshellcommand", "runcommand", "runcommands", "runinterminal", "execute"],
  ["read", "readfile"],
  ["write", "writefile", "createfile"],
  ["edit", "editfile", "editfiles", "multiedit", "replace"],
  ["ls", "list", "listdir", "listdirectory", "listfiles"],
  ["grep", "search", "grepsearch", "searchfilecontent", "textsearch"],
  ["glob", "filesearch"],
  ["webfetch", "fetch"],
  ["websearch", "googlewebsearch"],
  ["task", "agent", "subagent"],
];
const CANONICAL = new Map(SYNONYMS.flatMap((row) => row.map((name) => [name, row[0]] as const)));

const CHANGES_A_FILE = ["write", "patch", "applypatch", "notebookedit"];
/** Names that stand for several tools in one product's files. */
const SETS = new Map([
  ["opencode edit", CHANGES_A_FILE],
  ["copilot edit", CHANGES_A_FILE],
  ["copilot read", ["notebookread"]],
  ["copilot search", ["glob"]],
  ["copilot web", ["webfetch", "websearch"]],
  ["copilot todo", ["todowrite"]],
]);

/** Whether the rule names a set that holds the tool. In any file, `Edit(path)` is about the path. */
export function inSet(rule: string, hasPattern: boolean, tool: string, dialect?: Dialect): boolean {
  const isEdit = hasPattern && canonicalName(rule) === "edit";
  const members = isEdit ? CHANGES_A_FILE : SETS.get(`${dialect} ${rule.toLowerCase()}`);
  return members?.includes(canonicalName(tool)) ?? false;
}

/** Copilot writes its own tools with their set, as in `edit/editFiles`. */
const COPILOT_SET = /^(edit|read|search|execute|web|runcommands)\/(?=[^*]+$)/;

/** `mcp__github__create_issue` is `github/create_issue`. */
function qualified(name: string): string {
  return name.toLowerCase().replace(/^mcp__(.+?)(__|$)/, "$1/");
}

export function canonicalName(name: string): string {
  const full = /^mcp__/i.test(name) ? qualified(name) : name.toLowerCase().replace(COPILOT_SET, "");
  if (full.includes("/")) return full;
  const squashed = squash(full);
  return CANONICAL.get(squashed) ?? squashed;
}

export function matchesName(rule: string, tool: string): boolean {
  if (rule.includes("*")) {
    return [rule.toLowerCase(), qualified(rule)].some((pattern) =>
      [tool.toLowerCase(), qualified(tool)].some((name) => matchesWildcard(pattern, name)),
    );
  }
  const wanted = canonicalName(rule);
  // `mcp__github` names a whole server.
  return wanted.endsWith("/") ? qualified(tool).startsWith(wanted) : wanted === canonicalName(tool);
}

/** For deny rules only: it takes the servers `a_b` and `ab` for one, which an allow rule must not. */
export function matchesLoosely(rule: string, tool: string): boolean {
  const pattern = squash(qualified(rule));
  // Without its underscores, `*__*` would name every tool.
  if (!/[^*]/.test(pattern)) return false;
  const whole = pattern.endsWith("/") ? `${pattern}*` : pattern;
  return [tool, qualified(tool)].some((name) => matchesWildcard(whole, squash(name)));
}

/** A runtime may offer an MCP tool under its bare name, which a deny rule must still reach. */
export function matchesBareName(rule: string, tool: string): boolean {
  const [, bare] = squash(qualified(rule)).split("/");
  return bare === squash(tool);
}
