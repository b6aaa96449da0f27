export interface ToolRule {
  /** Pins each call of this tool, with its result. */
  keep?: boolean | undefined;
  /** What the ledger should say came of a call. Such a call ranks as an action. Must not throw. */
  describe?: ((call: { input: string; output: string; isError: boolean }) => string) | undefined;
}

export type ToolRules = Record<string, ToolRule>;

export function ruleFor(
  tool: string,
  { toolRules = {} }: { toolRules?: ToolRules | undefined },
): ToolRule | undefined {
  return Object.hasOwn(toolRules, tool) ? toolRules[tool] : undefined;
}
