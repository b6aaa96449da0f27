import type { Part } from "@windrow/messages";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { FRAMING } from "../size/request.js";
import { newestStep } from "../view/steps.js";
import { looseTokens, type Entry, type Group } from "../view/entry.js";

/** The share of the aim that the newest turns get, and the most that one older item may take. */
export const QUARTER = 0.25;
const LEAST_MASK = 18;

/** Where the newest turns start: those that fill a quarter of the aim. They are never masked. */
export function recentTurns(groups: readonly Group[], aim: number): number {
  let start = newestStep(groups);
  let tokens = looseTokens(groups.slice(start));
  while (start > 0 && tokens < aim * QUARTER)
    tokens += looseTokens(groups.slice(--start, start + 1));
  return start;
}

/** Less than any clip or mask would leave of `group`. */
function leastTokens(group: Group, aim: number, { count }: Settings): number {
  const leastClip = (aim * QUARTER) / 2;
  function leastOf({ original }: Entry, part: Part | null): number {
    if (part?.type === "tool-call") return FRAMING.call + Math.min(count(part.input), leastClip);
    if (part?.type === "tool-result")
      return FRAMING.result + Math.min(count(part.output), LEAST_MASK);
    if (part?.type !== "text") return 0;
    return Math.min(count(part.text), original.role === "assistant" ? leastClip : LEAST_MASK);
  }
  return sum(group, (entry) =>
    entry.pinned
      ? 0
      : Math.min(entry.tokens, FRAMING.message + sum(entry.parts, (part) => leastOf(entry, part))),
  );
}

/**
 * The first group that could stay. Those before it will be folded whatever the other stages do, so
 * they spend no time there: the work follows the aim's size, not the conversation's.
 */
export function firstThatCouldStay(
  groups: readonly Group[],
  aim: number,
  settings: Settings,
): number {
  let start = newestStep(groups);
  for (let tokens = 0; start > 0 && tokens <= aim;)
    tokens += leastTokens(groups[--start] ?? [], aim, settings);
  return start;
}
