import type { Frontmatter, Report } from "../types.js";
import { inSet } from "../use/tool-names.js";
import type { Entry } from "./entries.js";
import { listUnenforced, readPermissions } from "./permissions.js";
import { asBoolean, asList, isBalanced } from "./values.js";
import { isMap } from "./yaml.js";

type ToolLists = Pick<Frontmatter, "allowedTools" | "disallowedTools" | "noTools">;

// A name, then perhaps a pattern. `*name` is left out: it is a YAML alias that did not resolve.
const RULE = /^(?!\*[a-z])[\p{L}\p{N}_*@#][\p{L}\p{N}_*@#.:/ +-]*(?<!:)(\(.*\))?$/isu;
const isRule = (rule: string): boolean => RULE.test(rule) && isBalanced(rule);

/** Reads every key that bears on tools. Whatever cannot be read takes rights away. */
export function readToolLists(
  keys: { allow: Entry[]; deny: Entry[]; permission: Entry[] },
  report: Report,
): ToolLists {
  const denied: string[] = [];
  let allowed: string[] | undefined;
  const unreadable = ({ key, line }: Entry, what: string, outcome: string): void =>
    report("error", "unreadable_restriction", line, `cannot read ${what} "${key}", so ${outcome}`);
  const narrow = (rules: string[], line: number): void => {
    if (allowed) report("warning", "duplicate_key", line, "two tool lists: a tool must be in both");
    allowed = allowed ? intersect(allowed, rules) : rules;
  };

  for (const entry of keys.allow) {
    const { value, key, line } = entry;
    let rules: string[] | undefined;
    if (isMap(value)) {
      const { on, off } = readSwitches(value, (name) =>
        unreadable(entry, `"${name}" in`, "that tool is denied"),
      );
      denied.push(...off.filter((name) => name !== "*"));
      // A map of nothing but `false` switches those tools off and says nothing of the others.
      if (on.length === 0 && off.length > 0 && !off.includes("*")) continue;
      rules = on;
    } else if (typeof value === "string" && /^all( tools)?$/i.test(value)) {
      report("warning", "tools_in_words", line, `"${value}" names no tool; read as "*"`);
      rules = ["*"];
    } else {
      const items = readRules(entry);
      rules = items?.filter(isRule) ?? [];
      if (!items) unreadable(entry, "the list", "no tool is allowed");
      else if (rules.length < items.length) unreadable(entry, "a rule in", "it allows nothing");
      else if (value === null) {
        report("warning", "empty_tools", line, `"${key}" is empty, which means no tools`);
      }
    }
    narrow(rules, line);
  }
  const permissions = keys.permission.map((entry) => ({ entry, ...readPermissions(entry) }));
  for (const { entry, only } of permissions) if (only) narrow(only, entry.line);
  for (const entry of keys.permission) {
    const names = listUnenforced(entry).join(", ");
    const message = `"${entry.key}" asks for approval or sets a limit that Windrow does not enforce, for: ${names}`;
    if (names) report("warning", "unenforced_restriction", entry.line, message);
  }

  const denials = [
    ...keys.deny.map((entry) => ({ entry, rules: readRules(entry) })),
    ...permissions.map(({ entry, denied }) => ({ entry, rules: denied })),
  ];
  for (const { entry, rules } of denials) {
    for (const rule of rules ?? []) if (isRule(rule)) denied.push(rule);
    if (rules?.every(isRule)) continue;
    unreadable(entry, "all of", "every tool is denied");
    denied.push("*");
    allowed = [];
  }
  return {
    allowedTools: allowed ?? [],
    disallowedTools: [...new Set(denied)],
    ...(allowed?.length === 0 && { noTools: true }),
  };
}

/** The rules of each list that the other surely covers. */
function intersect(earlier: string[], later: string[]): string[] {
  const kept = later.filter(coveredBy(earlier));
  const isKept = coveredBy(kept);
  return [...kept, ...earlier.filter(coveredBy(later)).filter((rule) => !isKept(rule))];
}

function coveredBy(list: string[]): (rule: string) => boolean {
  const rules = new Set(list.map((rule) => (rule.includes("(") ? rule : rule.toLowerCase())));
  return (rule) => {
    if (rules.has(rule) || rules.has("*")) return true;
    const [name = "", pattern] = rule.split("(", 2);
    const tool = name.trim().toLowerCase();
    // `Edit(path)` also lets `Write` through, which a bare `Edit` need not.
    return rules.has(tool) && !inSet(tool, pattern !== undefined, "write");
  };
}

function readRules(entry: Entry): string[] | undefined {
  const items = asList(entry, /[\s,;]/);
  // `read: true` is a broken map, whose words must not be taken for tools.
  if (!items || items.some((item) => item.endsWith(":"))) return undefined;
  const rules: string[] = [];
  for (const item of items.map((text) => text.replaceAll("\u00a0", " "))) {
    // `Bash (git:*)` is one rule, not all of Bash.
    rules.push(item.startsWith("(") ? (rules.pop() ?? "") + item : item);
  }
  return rules;
}

function readSwitches(
  map: Record<string, unknown>,
  onUnreadable: (name: string) => void,
): { on: string[]; off: string[] } {
  const on: string[] = [];
  const off: string[] = [];
  for (const [name, value] of Object.entries(map)) {
    const state = asBoolean(value);
    if (state === undefined) onUnreadable(name);
    (state ? on : off).push(name);
  }
  return { on, off };
}
