import { CORE_SCHEMA, load, Type, YAMLException } from "js-yaml";

const MAX_DEPTH = 32;
const MERGE = new Type("tag:yaml.org,2002:merge", {
  kind: "scalar",
  resolve: (key) => key === "<<",
});
const OPTIONS = { schema: CORE_SCHEMA.extend({ implicit: [MERGE] }), maxDepth: MAX_DEPTH };
/** How many values and characters aliases may add to a header. */
const MAX_ALIAS_GROWTH = 100_000;

export type YamlResult =
  | { ok: true; value: unknown }
  | { ok: false; reason: string; /** From 0. */ line: number; runaway?: true };

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Plain data only: the schema has no tag that builds an object or runs code. */
export function readYaml(source: string): YamlResult {
  try {
    const value = load(source, OPTIONS);
    if (source.includes("&") && !expandsWithin(value, source.length + MAX_ALIAS_GROWTH)) {
      const line = source.split("\n").findIndex((text) => text.includes("*"));
      return { ok: false, reason: "its aliases expand too far", line, runaway: true };
    }
    return { ok: true, value };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    return { ok: false, reason: error.reason, line: error.mark?.line ?? 0 };
  }
}

// Aliases share one value, so they cost nothing until somebody copies or prints the result.
function expandsWithin(root: unknown, limit: number): boolean {
  let left = limit;
  const visit = (value: unknown, depth: number): boolean => {
    left -= typeof value === "string" ? value.length + 1 : 1;
    if (left < 0 || depth > MAX_DEPTH * 2) return false;
    if (typeof value !== "object" || value === null) return true;
    const children: unknown[] = Array.isArray(value) ? value : Object.entries(value).flat();
    return children.every((child) => visit(child, depth + 1));
  };
  return visit(root, 0);
}
