import { isRecord } from "./json.js";

export interface ToolRule {
  /** Pins each call of this tool, with its result. */
  keep?: boolean | undefined;
  /** What the recap should say came of a call. Such a call ranks as an action. Must not throw. */
  describe?: ((call: { input: string; output: string; isError: boolean }) => string) | undefined;
  /**
   * What the tool does, where its name would mislead. An `action` changes something, a `lookup` does
   * not, and a `report` gives findings that cannot be fetched again. A `question` returns the user's
   * own words. `read` and `write` work on the file in their `path`, and `command` runs a shell.
   */
  kind?: "action" | "lookup" | "report" | "question" | "read" | "write" | "command" | undefined;
  /** Multiplies what its calls and results are worth when room is short. Default: 1. */
  worth?: number | undefined;
}

export type ToolRules = Record<string, ToolRule>;

export function ruleFor(
  tool: string,
  { toolRules = {} }: { toolRules?: ToolRules | undefined },
): ToolRule | undefined {
  return Object.hasOwn(toolRules, tool) ? toolRules[tool] : undefined;
}

/** Whether each tool only reads, where its definition says so as MCP does. */
export function readOnlyHints(tools: unknown): Map<string, boolean> {
  const hints = new Map<string, boolean>();
  for (const [key, tool] of Object.entries(typeof tools === "object" ? (tools ?? {}) : {})) {
    const hint = isRecord(tool) && isRecord(tool.annotations) && tool.annotations;
    if (!hint || typeof hint.readOnlyHint !== "boolean") continue;
    hints.set(typeof tool.name === "string" ? tool.name : key, hint.readOnlyHint);
  }
  return hints;
}
