import type { Part, ToolResultPart } from "@windrow/messages";
import { clipOversized } from "../clip/clip.js";
import { noteInMask } from "../markers.js";
import { fairShare, shrinkToFit, sum } from "../numbers.js";
import { opaqueText, wholeOutput } from "../opaque.js";
import type { Settings } from "../options.js";
import { editableKeys, type Key } from "../view/editable.js";
import { looseTokens, withChanges, type Changes, type Entry, type Group } from "../view/entry.js";

/** A text that may be clipped. */
interface Field {
  index: number;
  key: Key;
  tokens: number;
}

/** Whether a result's attachments are all opaque, so that a clip can take them in as text. */
function hasOnlyBlocks(part: Part | undefined): part is ToolResultPart {
  return part?.type === "tool-result" && !!part.attachments?.every(({ type }) => type === "opaque");
}

function textAt(part: Part | undefined, key: Key): string {
  if (part?.type === "opaque") return opaqueText(part);
  if (hasOnlyBlocks(part)) return wholeOutput(part);
  return (part as Partial<Record<Key, string>> | undefined)?.[key] ?? "";
}

function fieldsOf(entry: Entry, { count }: Settings): Field[] {
  const { role } = entry.original;
  if (entry.pinned || role === "system") return [];
  return entry.parts.flatMap((part, index) => {
    if (!part) return [];
    const keys = editableKeys(part, role).filter(
      (key) => noteInMask(textAt(part, key)) === undefined,
    );
    return keys.map((key) => ({ index, key, tokens: count(textAt(part, key)) }));
  });
}

/** Clips each field to the tokens that `capOf` allows it, always from its original text. */
function clipEntry(entry: Entry, capOf: (field: Field) => number, settings: Settings): Entry {
  const changes: Changes = {};
  for (const field of fieldsOf(entry, settings)) {
    const cap = capOf(field);
    if (field.tokens <= cap) continue;
    const { index, key } = field;
    const part = entry.original.parts[index];
    const clipped = clipOversized(textAt(part, key), cap, settings);
    if (settings.count(clipped) >= field.tokens) continue;
    const dropped = hasOnlyBlocks(part) && { dropAttachments: true };
    changes[index] = { ...changes[index], [key]: clipped, ...dropped };
  }
  return withChanges(entry, changes, settings);
}

/** Clips the texts that are over `cap`, oldest first and no further than frees `excess` tokens. */
export function clipOversizedItems(
  groups: readonly Group[],
  { cap, excess }: { cap: number; excess: number },
  settings: Settings,
): Group[] {
  let left = excess;
  function capOf({ tokens }: Field): number {
    const allowed = Math.max(cap, tokens - Math.max(0, left));
    left -= Math.max(0, tokens - allowed);
    return allowed;
  }
  const clip = (entry: Entry): Entry =>
    entry.tokens > cap ? clipEntry(entry, capOf, settings) : entry;
  return groups.map((group) => group.map(clip));
}

function fieldSizes(groups: readonly Group[], settings: Settings): number[] {
  return groups.flat().flatMap((entry) => fieldsOf(entry, settings).map(({ tokens }) => tokens));
}

/** What no clip can take from `groups`: framing, media and signed reasoning. */
export function unclippableTokens(groups: readonly Group[], settings: Settings): number {
  return looseTokens(groups) - sum(fieldSizes(groups, settings), (tokens) => tokens);
}

/** Clips the longest texts of `groups` alike, until they fit in `budget` or only markers are left. */
export function squeeze(groups: readonly Group[], budget: number, settings: Settings): Group[] {
  if (looseTokens(groups) <= budget) return [...groups];
  const sizes = fieldSizes(groups, settings);
  const allowance = Math.max(0, Math.floor(budget - unclippableTokens(groups, settings)));
  function within(tokens: number): Group[] {
    const cap = fairShare(sizes, tokens);
    return groups.map((group) => group.map((entry) => clipEntry(entry, () => cap, settings)));
  }
  return shrinkToFit(within, looseTokens, { allowance, budget });
}
