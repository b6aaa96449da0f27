import { isMap } from "../parse/yaml.js";

/** The part of a call's input that the pattern in a rule's parentheses speaks of. */
export interface Subjects {
  type: "path" | "command";
  values: string[];
}

const COMMAND_KEY = /^(command|cmd|script|commandline)$/;
const PATH_KEY = /^(.*paths?|files?|filenames?|dir|directory|folder|source|destination)$/;
const NAME_KEY = /^(urls?|skill|subagenttype|agent|name)$/;
const FILE_TOOLS = new Set(["read", "write", "edit", "ls", "glob", "grep"]);
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;

/** `tools` are the call's canonical names. With no telling key, every string is a subject. */
export function subjectsOf(input: unknown, tools: string[]): Subjects {
  const fields = Object.entries(isMap(input) ? input : {});
  const under = (keys: RegExp): unknown[] =>
    fields.filter(([key]) => keys.test(key.toLowerCase().replace(/[-_]/g, ""))).map(([, v]) => v);
  const isFileTool = tools.some((tool) => FILE_TOOLS.has(tool));

  if (tools.some((tool) => /^(?:apply)?patch$/.test(tool))) {
    const patched = [...stringsIn(input).join("\n").matchAll(PATCHED_FILE)];
    const named = [...patched.map(([, path = ""]) => path.trim()), ...stringsIn(under(PATH_KEY))];
    return { type: "path", values: named };
  }
  const args = under(/^(args|argv|arguments)$/);
  const commands = isFileTool ? [] : under(COMMAND_KEY).map((line) => commandLine([line, ...args]));
  if (commands.length > 0) return { type: "command", values: commands };
  if (tools.includes("bash")) {
    const argv = Array.isArray(input) ? input : args;
    return { type: "command", values: argv.length > 0 ? [commandLine(argv)] : stringsIn(input) };
  }
  const paths = stringsIn(under(PATH_KEY));
  if (paths.length > 0) return { type: "path", values: paths };
  if (isFileTool) return { type: "path", values: stringsIn(input) };
  const names = stringsIn(under(NAME_KEY));
  return { type: "command", values: names.length > 0 ? names : stringsIn(input) };
}

// Not quoted: we cannot know that the tool keeps its arguments from a shell.
const commandLine = (parts: unknown[]): string => stringsIn(parts).join(" ");

function stringsIn(value: unknown): string[] {
  const strings: string[] = [];
  const seen = new Set<unknown>();
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next === "string") strings.push(next);
    if (typeof next !== "object" || next === null || seen.has(next)) continue;
    seen.add(next);
    for (const child of Object.values(next).reverse()) pending.push(child);
  }
  return strings;
}
