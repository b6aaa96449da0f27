import { sum } from "../numbers.js";
import { hasPart, looseTokens, type Group } from "../view/entry.js";

/** The share of the aim that the newest turns get, and the most that one older item may take. */
export const QUARTER = 0.25;
/** How many messages may be queued behind a tool round that still counts as the newest step. */
const MOST_QUEUED = 8;

/** The index of the last group with a reply, if the reply made calls and so its turn is not over. */
export function openRound(groups: readonly Group[]): number | undefined {
  const index = groups.findLastIndex((group) =>
    group.some(({ original }) => original.role === "assistant"),
  );
  const madeCalls = hasPart(
    groups[index] ?? [],
    ({ type }) => type === "tool-call" || type === "tool",
  );
  return madeCalls && groups.length - index <= MOST_QUEUED ? index : undefined;
}

/** Where the newest step starts. It is never masked or folded. */
export function newestStep(groups: readonly Group[]): number {
  const last = groups.findLastIndex(([entry]) => entry?.original.role !== "system");
  return openRound(groups) ?? Math.max(0, last, groups.length - MOST_QUEUED);
}

/** Where the newest turns start: those that fill a quarter of the aim. They are never masked. */
export function recentTurns(groups: readonly Group[], aim: number): number {
  let start = newestStep(groups);
  let tokens = looseTokens(groups.slice(start));
  while (start > 0 && tokens < aim * QUARTER)
    tokens += looseTokens(groups.slice(--start, start + 1));
  return start;
}

/** Less than any clip or mask would leave of `group`. */
function leastTokens(group: Group, aim: number): number {
  return sum(group, ({ pinned, original, parts, count }) => {
    if (pinned) return 0;
    const said = parts.map((part) => {
      if (part?.type === "text" && original.role === "assistant") return part.text;
      return part?.type === "tool-call" ? part.input : "";
    });
    return 2 + sum(said, (text) => Math.min(count(text), (aim * QUARTER) / 2));
  });
}

/**
 * The first group that could stay. Those before it will be folded whatever the other stages do, so
 * they spend no time there: the work follows the aim's size, not the conversation's.
 */
export function firstThatCouldStay(groups: readonly Group[], aim: number): number {
  let start = newestStep(groups);
  for (let tokens = 0; start > 0 && tokens <= aim;)
    tokens += leastTokens(groups[--start] ?? [], aim);
  return start;
}
