// opencode's permissions, as tool rules. They come as a map, or in version 2 as an ordered list.
import type { Entry } from "./entries.js";
import { isMap } from "./yaml.js";

export interface Permissions {
  denied: string[];
  /** Set where every tool but these is denied. */
  only?: string[] | undefined;
}

/** Undefined where a denial may be among what cannot be read. */
export function readPermissions({ value, recovered }: Entry): Permissions | undefined {
  if (recovered) return undefined;
  if (value === "deny") return { denied: ["*"] };
  const map = Array.isArray(value) && value.every(isListRule) ? toMap(value) : value;
  // Other products keep lists and free text under the same key.
  if (!isMap(map)) return /deny/i.test(JSON.stringify(value)) ? undefined : { denied: [] };

  const only = exceptionsIn(map);
  const denied = Object.entries(map).flatMap(([tool, action]) => {
    if (Array.isArray(action)) return tool === "deny" ? action.map(String) : [];
    if (tool === "*" && only) return [];
    // What a tool's own patterns leave out falls to the rule for all tools.
    const patterns = isMap(action) ? { ...(only && { "*": "deny" }), ...action } : { "*": action };
    const exceptions = exceptionsIn(patterns)?.map((pattern) => `!${pattern}`);
    return Object.entries(patterns)
      .filter(([, effect]) => !permits(effect))
      .map(([pattern]) => (pattern === "*" ? exceptions?.join(", ") : pattern))
      .map((pattern) => (pattern ? `${tool}(${pattern})` : tool));
  });
  return { denied, only };
}

interface ListRule {
  action: string;
  resource: string;
  effect: string;
}

const isListRule = (rule: unknown): rule is ListRule =>
  isMap(rule) && [rule.action, rule.resource, rule.effect].every((it) => typeof it === "string");

/** The last rule that matches wins, so one for everything voids those before it. */
function toMap(rules: ListRule[]): Record<string, unknown> {
  const tools = new Map<string, Map<string, string>>();
  for (const { action, resource, effect } of rules) {
    const pattern = resource === "**" ? "*" : resource;
    if (pattern === "*" && action === "*") tools.clear();
    const earlier = pattern === "*" ? undefined : tools.get(action);
    tools.set(action, (earlier ?? new Map<string, string>()).set(pattern, effect));
  }
  return Object.fromEntries(
    [...tools].map(([tool, patterns]) => [
      tool,
      (patterns.size === 1 && patterns.get("*")) || Object.fromEntries(patterns),
    ]),
  );
}

/** What opencode would ask the user about, or holds against something that is not a tool's call. */
export function listUnenforced({ value }: Entry): string[] {
  const map = Array.isArray(value) && value.every(isListRule) ? toMap(value) : value;
  if (!isMap(map)) return map === "ask" ? ["*"] : [];
  return Object.keys(map).filter((tool) => {
    const action = map[tool];
    const effects = isMap(action) ? Object.values(action) : [action];
    const isNoTool = /^(?:external_directory|doom_loop)$/.test(tool);
    return (
      tool === "ask" ||
      effects.some(
        (effect) => effect === "ask" || effect === "read" || (isNoTool && !permits(effect)),
      )
    );
  });
}

const permits = (action: unknown): boolean =>
  action === true || (typeof action === "string" && /^(allow|ask|read|write)$/i.test(action));

/** In a map that denies `*`, the keys that it lets through all the same, if any. */
function exceptionsIn(map: Record<string, unknown>): string[] | undefined {
  if (!("*" in map) || permits(map["*"]) || isMap(map["*"])) return undefined;
  const keys = Object.keys(map).filter((key) => permits(map[key]) || isMap(map[key]));
  return keys.length > 0 ? keys : undefined;
}
