import { bindsThinking, isBoundToPrefix, needsAllThinking, type Part } from "@windrow/messages";
import { hasMarker } from "../markers.js";
import type { Settings } from "../options.js";
import { hasPart, withChanges, type Changes, type Entry, type Group } from "./entry.js";
import type { View } from "./view.js";
import { openRound } from "./steps.js";

function withoutBound(entry: Entry, settings: Settings): Entry {
  const changes: Changes = {};
  for (const [index, part] of entry.parts.entries()) {
    if (part && isBoundToPrefix(part)) changes[index] = null;
  }
  return withChanges(entry, changes, settings);
}

/**
 * Removes the reasoning that an edit at `source` voids: all from there on that the provider binds to
 * what came before it. An open tool round keeps its own, which older models demand back and
 * `requestPatch` makes harmless to newer ones. With no patch, a newer model takes it only without.
 */
export function dropStaleReasoning(
  groups: readonly Group[],
  source: number,
  settings: Settings,
): Group[] {
  if (needsAllThinking(settings.model)) return [...groups];
  const mustGo = settings.canPatch === false && bindsThinking(settings.model);
  const open = mustGo ? undefined : openRound(groups);
  return groups.map((group, index) =>
    index === open || !hasPart(group, isBoundToPrefix) || (group.at(-1)?.source ?? -1) < source
      ? group
      : group.map((entry) => withoutBound(entry, settings)),
  );
}

/** The source of the first entry that differs between two versions of the same groups. */
export function firstEdit(before: readonly Group[], after: readonly Group[]): number {
  const earlier = before.flat();
  return after.flat().find((entry, index) => entry !== earlier[index])?.source ?? Infinity;
}

function isMarked(part: Part): boolean {
  return Object.values(part).some((value) => typeof value === "string" && hasMarker(value));
}

/**
 * Whether bound reasoning follows an edit: one at `source`, or a recap, clip or mask. Messages do not
 * show whether such a block is older than the edit, so this errs towards yes, which is harmless.
 */
export function mayHoldStaleReasoning(view: View, source: number): boolean {
  const { recap, groups } = view;
  if (view.takesNoPatch) return false;
  const last = groups.findLastIndex((group) => hasPart(group, isBoundToPrefix));
  if (last === -1) return false;
  if (recap || (groups[last]?.[0]?.source ?? -1) >= source) return true;
  return groups.slice(0, last).some((group) => hasPart(group, isMarked));
}
