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

/** The group before which the recap stands: the first, or the one after the provider's compaction. */
function groupAfterRecap(groups: readonly Group[]): number | undefined {
  // Groups that end in a made message are a request's end, not all that a fold has kept.
  if (isMade(groups.at(-1)?.[0])) return undefined;
  const lastGap = groups.findLastIndex(([first], at) => !follows(groups[at - 1]?.at(-1), first));
  const compaction = groups.findLastIndex((group) => group.some((it) => it.precedesRecap));
  if (lastGap === -1) return undefined;
  return lastGap > compaction ? compaction + 1 : 0;
}

/** `groups` are all that a compaction keeps. Where turns are missing, there is also a recap. */
export function withBridges(groups: readonly Group[], settings: Settings): Group[] {
  const afterRecap = groupAfterRecap(groups);
  return groups.flatMap((group, index) => {
    const [last, next] = [groups[index - 1]?.at(-1), group[0]];
    const reasoning = next?.bridgeReasoning ?? last?.bridgeReasoning;
    const bridges = (from: Role, to: Role): Entry[] =>
      bridgeRoles(from, to).map((role) =>
        madeEntry(role, GAP, settings, role === "assistant" && reasoning ? [reasoning] : []),
      );
    let made: Entry[] = [];
    if (index === afterRecap) {
      const before = last ? bridges(last.original.role, "user") : [];
      made = [
        ...before.map((entry) => ({ ...entry, precedesRecap: true })),
        ...bridges("user", openingRole(groups, index)),
      ];
    } else if (last && !follows(last, next)) {
      made = bridges(last.original.role, openingRole(groups, index));
    }
    return [...made.map((entry) => [entry]), group];
  });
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
  if (!groupAfterRecap(withoutBridges(groups))) return 0;
  const last = groups.findLastIndex((group) => group.some((it) => it.precedesRecap));
  return groups.slice(0, last + 1).flat().length;
}
