import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { SourceTier } from "../types.js";

export interface LoadOptions {
  /** Searched with its parents, up to the repository's root. Default: the working directory. */
  project?: string | false | undefined;
  /** The user's home folder. Default: the current user's. A server should pass `false`. */
  home?: string | false | undefined;
  /** Further folders of any layout, or single files. `prefix` gives slugs such as `prefix:name`. */
  folders?: readonly (string | { path: string; tier?: SourceTier; prefix?: string })[] | undefined;
  /** Default: `workspace` for the project, above `builtin` for the user. */
  tiers?: { project?: SourceTier; user?: SourceTier } | undefined;
  /** Default: "local". */
  tenantId?: string | undefined;
}

/** A folder to search. */
export interface Place {
  path: string;
  tier: SourceTier;
  prefix?: string | undefined;
  /** Named by the caller, so it must exist. */
  isNamed?: boolean;
  /** A linked file must lie in this folder. The user's own links may lead anywhere. */
  boundary?: string;
}

const OPENCODE = ["skills", "skill", "commands", "command", "agents", "agent"];
const EITHER = {
  ".claude": ["skills", "commands", "agents", "rules"],
  ".agents": ["skills"],
  ".gemini": ["skills", "commands", "agents"],
  ".codex": ["skills", "prompts"],
};
const PROJECT = {
  ...EITHER,
  ".github": ["skills", "prompts", "agents", "chatmodes", "instructions"],
  ".cursor": ["skills", "commands", "rules"],
  ".opencode": OPENCODE,
  ".pi": ["skills", "prompts"],
};
const USER = {
  ...EITHER,
  ".copilot": ["skills", "agents", "instructions"],
  ".config/opencode": OPENCODE,
  ".pi/agent": ["skills", "prompts"],
};

/** Nearest first, since the first of a tier wins a slug. */
export function placesFor(options: LoadOptions): Place[] {
  const { project = process.cwd(), home = homedir(), folders = [], tiers = {} } = options;
  const places: Place[] = folders.map((folder) => {
    const {
      path,
      tier = "workspace",
      prefix,
    } = typeof folder === "string" ? { path: folder } : folder;
    return { path: resolve(path), tier, prefix, isNamed: true, boundary: resolve(path) };
  });
  const userFolder = home && resolve(home);
  const chain = project ? upToRepository(resolve(project)) : [];
  const boundary = chain.at(-1) ?? "";
  for (const path of chain.flatMap((folder) => under(folder, PROJECT))) {
    places.push({ path, tier: tiers.project ?? "workspace", boundary });
  }
  const userPaths = userFolder ? under(userFolder, USER) : [];
  return [
    // In a home folder that is also a repository, the user's files are still the user's.
    ...places.filter(({ path, isNamed }) => isNamed || !userPaths.includes(path)),
    ...userPaths.map((path) => ({ path, tier: tiers.user ?? "builtin" })),
  ];
}

function under(base: string, layout: Record<string, string[]>): string[] {
  return Object.entries(layout).flatMap(([tool, names]) =>
    names.map((name) => join(base, tool, name)),
  );
}

/** The folder and its parents up to the one with `.git`, or the folder alone if there is none. */
function upToRepository(start: string): string[] {
  const chain = [start];
  for (let folder = start; !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [start];
    chain.push(dirname(folder));
  }
  return chain;
}
