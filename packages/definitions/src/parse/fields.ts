import type { Frontmatter, Report } from "../types.js";
import { isTooComplex } from "../use/paths.js";
import type { Entry } from "./entries.js";
import { type Field, fieldOf, isProse } from "./keys.js";
import { looseText } from "./loose.js";
import { readRestrictions } from "./restrictions.js";
import { readToolLists } from "./tool-lists.js";
import { asBoolean, asList, asText, isStringList } from "./values.js";
import { isMap } from "./yaml.js";

/** Keys that we read, but whose own value says more than the field that they set. */
const ALSO_KEPT = new Set<Field>(["permission", "alwaysApply", "context"]);
const NO_FILE = "!**";

/** Maps each tool's keys to ours. Where two keys disagree about a right, the stricter wins. */
export function toFrontmatter(entries: Entry[], report: Report): Frontmatter {
  const byField = new Map<Field, Entry[]>();
  const kept: [string, unknown][] = [];
  for (const entry of entries) {
    const field = fieldOf(entry.key);
    if (!field || ALSO_KEPT.has(field)) kept.push([entry.key, entry.value]);
    if (field && !byField.get(field)?.push(entry)) byField.set(field, [entry]);
  }
  const all = (field: Field): Entry[] => byField.get(field) ?? [];
  const text = (field: Field): string => readText(all(field).at(-1), field, report);
  /** Whether any of the field's keys has this value, or one that cannot be read. */
  const says = (field: Field, strict: boolean): boolean =>
    all(field).some(({ key, value, line }) => {
      const flag = value === null ? !strict : asBoolean(value);
      if (flag !== undefined) return flag === strict;
      const message = `"${key}" is neither true nor false, so it is taken as ${strict}`;
      report("error", "unreadable_restriction", line, message);
      return true;
    });

  const forks = [text("context"), text("executionMode")].some((mode) => /^fork$/i.test(mode));
  const alwaysApplies = all("alwaysApply").some(({ value }) => asBoolean(value));
  const frontmatter: Frontmatter = {
    name: text("name"),
    description: text("description"),
    ...readToolLists(
      { allow: all("allowedTools"), deny: all("disallowedTools"), permission: all("permission") },
      report,
    ),
    argNames: all("argNames").flatMap(readArgNames),
    paths: alwaysApplies ? [] : all("paths").flatMap((entry) => readPaths(entry, report)),
    modelInvocable: !says("modelInvocable", false) && !says("notModelInvocable", true),
    userInvocable: !says("userInvocable", false) && !says("notUserInvocable", true),
    executionMode: forks || says("subtask", true) ? "fork" : "inline",
    // Spreading defines own properties, so `__proto__` is a key like any other.
    ...Object.fromEntries(kept),
  };
  const denied = [...frontmatter.disallowedTools, ...readRestrictions(entries, report)];
  frontmatter.disallowedTools = [...new Set(denied)];
  if (says("noTools", true)) Object.assign(frontmatter, { allowedTools: [], noTools: true });
  for (const field of ["argumentHint", "whenToUse", "model", "version"] as const) {
    const value = text(field);
    if (value) frontmatter[field] = value;
  }
  return frontmatter;
}

function readText(entry: Entry | undefined, field: Field, report: Report): string {
  if (!entry) return "";
  const { key, line, raw, value, recovered } = entry;
  // Copilot lists models in order of preference.
  if (field === "model" && isStringList(value)) return value[0] ?? "";
  const [firstLine = ""] = raw.split("\n", 1);
  if (isProse(field) && !recovered && /\s#\S/.test(firstLine) && !/^\s*["'|>]/.test(firstLine)) {
    const message = `YAML takes " #" in "${key}" for a comment; read as text, but quote it`;
    report("warning", "comment_in_text", line, message);
    return looseText(raw);
  }
  return asText(entry);
}

function readArgNames(entry: Entry): string[] {
  const { value } = entry;
  if (isMap(value)) return Object.keys(value);
  if (!Array.isArray(value) || !value.some(isMap)) return asList(entry, /[\s,]/) ?? [];
  return value.map((item) => String(isMap(item) ? (item.name ?? Object.keys(item)[0]) : item));
}

function readPaths(entry: Entry, report: Report): string[] {
  // YAML takes the glob `{a,b}` for a map.
  const isBraces = /^\s*\{[^:]*$/.test(entry.raw);
  const paths = asList(isBraces ? { ...entry, recovered: true } : entry, /[,\n]/);
  if (paths?.some(isTooComplex)) {
    const message = `a glob in "${entry.key}" is too long, or has too many wildcards or choices, to be matched`;
    report("error", "too_large", entry.line, message);
  }
  if (paths) return paths;
  const message = `cannot read the list "${entry.key}", so it matches no file`;
  report("error", "unreadable_restriction", entry.line, message);
  return [NO_FILE];
}
