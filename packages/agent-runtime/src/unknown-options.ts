// An unknown option gets a warning and no error, because programs that work today may pass one.

const KNOWN = {
  // `diagnostics` comes with what `loadDefinitions` gives.
  definitions: "definitions loadBody readResource root limitInline listingTokens diagnostics",
  compaction:
    "pin toolRules budgetRatio summaryInstructions summaryTimeoutMs maxSummaryInputTokens",
  tool: "description input run repeatable aliases paths",
  run: "signal detach output plan files messageId",
  attach: "from signal",
  compact: "instructions signal",
  import: "format",
  perform: "signal maxRetries onEvent",
};
/** Keys that come from a request's body must not fill the memory or the console. */
const MOST_WARNINGS = 100;

export type WarnOfUnknown = (
  options: object | undefined,
  kind: keyof typeof KNOWN,
  path: string,
) => void;

export function createWarner(warn: (warning: string) => void = console.warn): WarnOfUnknown {
  const told = new Set<string>();
  return (options, kind, path) => {
    const known = KNOWN[kind].split(" ");
    for (const name of Object.keys(options ?? {})) {
      const place = `${path}.${name}`;
      const key = `${kind} ${place}`;
      if (known.includes(name) || told.has(key) || told.size >= MOST_WARNINGS) continue;
      told.add(key);
      warn(`Windrow's agent has no ${place}. The options there are: ${known.join(", ")}.`);
    }
  };
}
