import type { MediaPart, Part, ToolResultPart } from "@windrow/messages";
import { clipOversized } from "../clip/clip.js";
import { readMask } from "../markers.js";
import { fairShare, shrinkToFit, sum } from "../numbers.js";
import { attachedText, opaqueText, wholeOutput } from "../opaque.js";
import type { Settings } from "../options.js";
import { partTokens } from "../size/request.js";
import { head } from "../text.js";
import { editableKeys, type Key } from "../view/editable.js";
import { looseTokens, withChanges, type Changes, type Entry, type Group } from "../view/entry.js";
import { mediaMask } from "../write/masks.js";

const LONGEST_OUTCOME = 800;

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

export function isTextFile(part: Part | undefined): part is MediaPart {
  return part?.type === "media" && attachedText(part) !== undefined;
}

function textAt(part: Part | null | undefined, key: Key): string {
  if (part?.type === "opaque") return opaqueText(part);
  if (part && hasOnlyBlocks(part)) return wholeOutput(part);
  return (part as Partial<Record<Key, string>> | undefined)?.[key] ?? "";
}

function fieldsOf(entry: Entry, settings: Settings): Field[] {
  const { role } = entry.original;
  if (entry.pinned || role === "system") return [];
  return entry.parts.flatMap((part, index): Field[] => {
    if (!part) return [];
    if (isTextFile(part)) return [{ index, key: "text", tokens: partTokens(part, settings) }];
    return editableKeys(part, role).map((key) => ({
      index,
      key,
      tokens: settings.count(textAt(part, key)),
    }));
  });
}

/** The text to clip: the original, unless a mask or a note on its attachments has taken its place. */
function sourceText(entry: Entry, { index, key }: Field, settings: Settings): string {
  const [part, now] = [entry.original.parts[index], entry.parts[index]];
  // Under a mask's marker, a file's text is not taken for the user's own words.
  if (isTextFile(part)) return `${mediaMask(part, settings)}\n${attachedText(part)}`;
  const isReplaced =
    readMask(textAt(now, key)) || (entry.changes[index]?.dropAttachments && !hasOnlyBlocks(part));
  return textAt(isReplaced ? now : part, key);
}

/** A mask keeps its marker and its next line, which says how the call ended or names the file. */
function clipField(text: string, cap: number, settings: Settings): string {
  const mask = readMask(text);
  if (!mask) return clipOversized(text, cap, settings);
  const start = mask.marker.length + head(mask.note, LONGEST_OUTCOME).indexOf("\n") + 1;
  const [opening, rest] = [text.slice(0, start), text.slice(start)];
  const room = cap - settings.count(opening);
  return settings.count(rest) <= room ? text : opening + clipOversized(rest, room, settings);
}

function clipEntry(entry: Entry, cap: number, settings: Settings): Entry {
  const changes: Changes = {};
  for (const field of fieldsOf(entry, settings)) {
    if (field.tokens <= cap) continue;
    const { index, key } = field;
    const clipped = clipField(sourceText(entry, field, settings), cap, settings);
    if (settings.count(clipped) >= field.tokens) continue;
    const dropped = hasOnlyBlocks(entry.original.parts[index]) && { dropAttachments: true };
    changes[index] = { ...changes[index], [key]: clipped, ...dropped };
  }
  return withChanges(entry, changes, settings);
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
    return groups.map((group) => group.map((entry) => clipEntry(entry, cap, settings)));
  }
  return shrinkToFit(within, looseTokens, { allowance, budget });
}
