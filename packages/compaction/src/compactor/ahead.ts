// When to begin a summary before the compaction that needs it.
import { ContextTooSmallError } from "../errors.js";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { draftForSummary } from "../shrink.js";
import { tokensOf, type View } from "../view/view.js";

/**
 * Room is left for a few usual steps, within these shares. With more, the turns that come after the
 * summary would no longer be among the newest, which a compaction keeps.
 */
const MARGIN = { steps: 3, leastOfLimit: 0.15, mostOfRoom: 0.3 };
const RECENT_GROUPS = 12;

/** The median of the recent steps, because one huge result says nothing about the next. */
function usualStep({ groups }: View): number {
  const steps: number[] = [];
  for (const group of groups.slice(-RECENT_GROUPS)) {
    const before = group[0]?.original.role === "assistant" ? 0 : (steps.pop() ?? 0);
    steps.push(before + sum(group, ({ tokens }) => tokens));
  }
  return steps.sort((a, b) => a - b)[steps.length >> 1] ?? 0;
}

export function isNearLimit(view: View, { maxTokens }: Settings): boolean {
  const room = maxTokens - view.fixed.system - view.fixed.tools;
  const wanted = Math.max(MARGIN.steps * usualStep(view), maxTokens * MARGIN.leastOfLimit);
  return tokensOf(view) > maxTokens - Math.min(wanted, room * MARGIN.mostOfRoom);
}

/** The tokens that a summary could take if `view` were compacted now. */
export function roomAhead(view: View, settings: Settings): number {
  try {
    return draftForSummary(view, { ...settings, force: true }).room;
  } catch (error) {
    // The request fits as it is, so a compaction that would not fit is no reason to fail it.
    if (ContextTooSmallError.isInstance(error)) return 0;
    throw error;
  }
}
