import type { DefinitionKind, Dialect } from "../types.js";

/** What a file's path says about it. */
export interface Location {
  /** Undefined where neither the file's name nor a folder tells. */
  kind: DefinitionKind | undefined;
  dialect: Dialect;
  /** The skill's folder, or the file name without its ending. */
  name: string;
  /** The folders between `commands/` (or the like) and the file. */
  namespace: string[];
}

const ENDINGS: [RegExp, DefinitionKind, Dialect][] = [
  [/\.prompt\.md$/i, "command", "copilot"],
  [/\.(agent|chatmode)\.md$/i, "agent", "copilot"],
  [/\.instructions\.md$/i, "rule", "copilot"],
  [/\.mdc$/i, "rule", "cursor"],
  [/\.toml$/i, "command", "gemini"],
];

const KIND_FOLDERS: [RegExp, DefinitionKind][] = [
  [/^(commands?|prompts)$/i, "command"],
  [/^(agents?|subagents|chatmodes)$/i, "agent"],
  [/^(rules|instructions)$/i, "rule"],
];

// The Markdown files of Gemini CLI and Cursor have no placeholders of their own, and get the default.
const TOOL_FOLDERS = new Map<string, Dialect>([
  [".claude", "claude"],
  [".gemini", "claude"],
  [".cursor", "claude"],
  [".github", "copilot"],
  [".copilot", "copilot"],
  [".opencode", "opencode"],
  [".config/opencode", "opencode"],
  [".codex", "codex"],
  [".pi", "pi"],
]);

export const isDefinitionFile = (name: string): boolean => /\.(md|mdc|toml)$/i.test(name);

export function locate(path: string): Location {
  const folders = path.split(/[\\/]+/).filter((part) => part !== ".");
  const file = folders.pop() ?? "";
  const kinds = folders.map((folder) => KIND_FOLDERS.find(([name]) => name.test(folder))?.[1]);
  // `commands/skill.md` is a command named "skill".
  if (file === "SKILL.md" || (file.toLowerCase() === "skill.md" && !kinds.at(-1))) {
    return { kind: "skill", dialect: "claude", name: folders.at(-1) || "skill", namespace: [] };
  }
  const nearest = kinds.findLastIndex(Boolean);
  const namespace = nearest < 0 ? [] : folders.slice(nearest + 1);
  const [ending, kind, dialect] = ENDINGS.find(([ending]) => ending.test(file)) ?? [
    /\.(md|markdown|txt)$/i,
    kinds[nearest],
    dialectOf(folders),
  ];
  return { kind, dialect, name: file.replace(ending, ""), namespace };
}

function dialectOf(folders: string[]): Dialect {
  // Dotfile managers such as GNU Stow write `.claude` as `dot-claude`.
  const names = folders.map((folder) => folder.toLowerCase().replace(/^dot[-_]/, "."));
  const dialects = names.map(
    (name, at) => TOOL_FOLDERS.get(name) ?? TOOL_FOLDERS.get(`${names[at - 1]}/${name}`),
  );
  return dialects.findLast(Boolean) ?? "claude";
}
