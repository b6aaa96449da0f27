// A fold makes neighbours of turns that were not. A bridge is a short message between them that
// keeps the roles in an order that every provider and chat template takes.
import type { Role } from "@windrow/messages";
import { GAP } from "../markers.js";
import type { Settings } from "../options.js";
import { hasPart, madeEntry, type Entry, type Group } from "./entry.js";

const isMade = (entry: Entry | undefined): boolean => entry?.source === -1;
const follows = (before: Entry | undefined, after: Entry | undefined): boolean =>
  after?.source === (before?.source ?? -1) + 1;

/**
 * The roles of the bridges from `last` to `next`. Gemma's and Mistral's templates want the user and
 * the assistant to take turns, Gemini wants a call to follow the user or a result, and Mistral
 * refuses a user after a result. Anthropic wants a system message after the user and before a reply.
 */
function bridgeRoles(last: Role, next: Role): ("user" | "assistant")[] {
  if (next === "assistant") return last === "assistant" ? ["user"] : [];
  if (next !== "system") return last === "assistant" ? [] : ["assistant"];
  if (last === "tool") return ["assistant", "user"];
  return last === "assistant" ? ["user"] : [];
}

/** Where the caller put system messages just before the user's, they stand as the user's turn does. */
function openingRole(groups: readonly Group[], start: number): Role {
  for (let index = start; ; index++) {
    const [entry] = groups[index] ?? [];
    if (index > start && !follows(groups[index - 1]?.at(-1), entry)) return "system";
    const role = entry?.original.role ?? "user";
    if (role !== "system") return index > start && role === "assistant" ? "system" : role;
  }
}

/** The role that a bridge to `next` starts from. A system message counts only if the user is next. */
function closingRole(last: Role, lastSpeaker: Role, next: Role): Role {
  return last === "system" && next !== "user" ? lastSpeaker : last;
}

/**
 * The index of the group before which the recap stands, if turns are missing. It opens the turns,
 * unless it holds work that was done after a provider's compaction, which it then follows.
 */
function groupAfterRecap(groups: readonly Group[]): number | undefined {
  // Groups that end in a made message are a request's end, not all that a fold has kept.
  if (isMade(groups.at(-1)?.[0])) return undefined;
  const lastGap = groups.findLastIndex(([first], at) => !follows(groups[at - 1]?.at(-1), first));
  if (lastGap === -1) return undefined;
  return groups.findLastIndex((group, at) => at < lastGap && group.some((it) => it.compaction)) + 1;
}

/** What is put before this group, or an earlier one, never reaches the model. It may be -1. */
function lastHidingGroup(groups: readonly Group[]): number {
  return groups.findLastIndex((group) => group.some((it) => it.compaction?.hidesEarlier));
}

/** `groups` are all that a compaction keeps. Where turns are missing, there is also a recap. */
export function withBridges(groups: readonly Group[], settings: Settings): Group[] {
  const [afterRecap, hiding] = [groupAfterRecap(groups), lastHidingGroup(groups)];
  let lastSpeaker: Role = "user";
  return groups.flatMap((group, index) => {
    const [last, next] = [groups[index - 1]?.at(-1), group[0]];
    const reasoning = next?.bridgeReasoning ?? last?.bridgeReasoning;
    const bridges = (from: Role, to: Role): Entry[] =>
      bridgeRoles(from, to).map((role) => ({
        ...madeEntry(role, GAP, settings, role === "assistant" && reasoning ? [reasoning] : []),
        ...(index <= hiding && { tokens: 0 }),
      }));
    let made: Entry[] = [];
    if (index === afterRecap) {
      const before = last ? bridges(last.original.role, "user") : [];
      lastSpeaker = "user";
      made = [
        ...before.map((entry) => ({ ...entry, precedesRecap: true })),
        ...bridges("user", openingRole(groups, index)),
      ];
    } else if (last && !follows(last, next)) {
      const opening = openingRole(groups, index);
      made = bridges(closingRole(last.original.role, lastSpeaker, opening), opening);
    }
    for (const { original, precedesRecap } of [...made, ...group]) {
      if (original.role !== "system" && !precedesRecap) lastSpeaker = original.role;
    }
    return [...made.map((entry) => [entry]), group];
  });
}

/** The entry for a recap that was made earlier, and that the provider may since have compacted. */
export function recapEntry(text: string, groups: readonly Group[], settings: Settings): Entry {
  const entry = madeEntry("user", text, settings);
  return (groupAfterRecap(groups) ?? 0) <= lastHidingGroup(groups)
    ? { ...entry, tokens: 0 }
    : entry;
}

/** The bridges that version 1 of a compactor's state stands for. */
export function withVersion1Bridges(groups: readonly Group[], settings: Settings): Group[] {
  return groups.flatMap((group, index) => {
    const before = groups[index - 1] ?? [];
    const [last, next] = [before.at(-1), group[0]];
    if (!last || !next || follows(last, next)) return [group];
    const [from, to] = [last.original.role, next.original.role];
    if (from === "assistant" && to === "assistant")
      return [[madeEntry("user", GAP, settings)], group];
    const reasons = hasPart(before, (part) => part.type === "reasoning");
    const needsReply = from === "tool" && to !== "assistant" && !reasons;
    return needsReply ? [[madeEntry("assistant", GAP, settings)], group] : [group];
  });
}

/** Whether `groups` still have bridges that `withBridges` would not make again. */
export function hasVersion1Bridges(groups: readonly Group[], settings: Settings): boolean {
  const shape = (all: readonly Group[]): string =>
    JSON.stringify(all.map(([entry]) => (isMade(entry) ? entry?.wire : 0)));
  return shape(groups) !== shape(withBridges(withoutBridges(groups), settings));
}

export function withoutBridges(groups: readonly Group[]): Group[] {
  return groups.filter(([entry]) => !isMade(entry));
}

/** How many of the entries of `groups` come before the recap. */
export function recapPosition(groups: readonly Group[], recap: Entry): number {
  const entries = groups.flat();
  // One that came with the messages stays where it was.
  if (!isMade(recap))
    return entries.findLastIndex((it) => !isMade(it) && it.source < recap.source) + 1;
  const kept = withoutBridges(groups);
  const last = kept[(groupAfterRecap(kept) ?? 0) - 1]?.at(-1);
  return entries.findLastIndex((entry) => entry === last || entry.precedesRecap) + 1;
}
