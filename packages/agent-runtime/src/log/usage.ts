import type { Usage } from "@windrow/model-adapters";
import type { ModelUsage } from "./events.js";

const NONE: Usage = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

export interface Cost {
  /** Of all model calls, the summariser's and the forks' included. */
  usage: Usage;
  /** The same, with one entry for each source and model. */
  usageByModel: ModelUsage[];
}

function add(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    outputTokens: a.outputTokens + b.outputTokens,
  };
}

export function addUsage(
  spent: readonly ModelUsage[] = [],
  { source, model, usage }: ModelUsage,
): ModelUsage[] {
  const at = spent.findIndex((entry) => entry.source === source && entry.model === model);
  const entry = { source, model, usage: add(spent[at]?.usage ?? NONE, usage) };
  return at < 0 ? [...spent, entry] : spent.with(at, entry);
}

export function totalCost(usageByModel: ModelUsage[] = []): Cost {
  return { usage: usageByModel.map(({ usage }) => usage).reduce(add, { ...NONE }), usageByModel };
}
