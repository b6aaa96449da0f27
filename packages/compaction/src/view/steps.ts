import { hasPart, type Group } from "./entry.js";

/** How many messages may be queued behind a tool round that still counts as the newest step. */
const MOST_QUEUED = 8;

/** The index of the last group with a reply, if the reply made calls and so its turn is not over. */
export function openRound(groups: readonly Group[]): number | undefined {
  const index = groups.findLastIndex((group) =>
    group.some(({ original }) => original.role === "assistant"),
  );
  const group = groups[index] ?? [];
  // Calls that the provider ran, or that hold their result, end with an answer in the same reply.
  const isAnswered = index < groups.length - 1 && group.at(-1)?.parts.at(-1)?.type === "text";
  const madeCalls = hasPart(group, (part) =>
    part.type === "tool-call"
      ? !(part.providerExecuted && isAnswered)
      : part.type === "tool" && !isAnswered,
  );
  return madeCalls && groups.length - index <= MOST_QUEUED ? index : undefined;
}

/** Where the newest step starts. It is never masked or folded. */
export function newestStep(groups: readonly Group[]): number {
  const last = groups.findLastIndex(([entry]) => entry?.original.role !== "system");
  return openRound(groups) ?? Math.max(0, last, groups.length - MOST_QUEUED);
}
