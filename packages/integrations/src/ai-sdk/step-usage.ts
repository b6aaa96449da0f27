// No `prepareStep` follows a run's last step. The SDK adds that step to the list that it showed us,
// so the list is held until the next call, for whichever conversation that is.
import { noteUsage } from "../core/late-usage.js";

type Steps = readonly { text?: string; usage: { inputTokens: number | undefined } }[];

/** A run that failed never gets its step. */
const MOST_HELD = 64;

/** By a run's list of steps, the index of the one that was last prepared. */
const prepared = new WeakMap<Steps, number>();
const held = new Set<Steps>();

/** Call it before each step. Gives the input tokens of the same run's step before, if there is one. */
export function collectUsage(steps: Steps): number | undefined {
  const awaited = (run: Steps): Steps[number] | undefined => run[prepared.get(run) ?? Infinity];
  const own = awaited(steps)?.usage.inputTokens;
  held.delete(steps);
  for (const run of held) {
    const step = awaited(run);
    if (step?.text) noteUsage({ reply: step.text }, step.usage.inputTokens);
    if (step || held.size >= MOST_HELD) held.delete(run);
  }
  prepared.set(steps, steps.length);
  held.add(steps);
  return own;
}
