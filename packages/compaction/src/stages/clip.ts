import type { Part } from "@windrow/messages";
import { clipOversized } from "../clip/clip.js";
import { noteInMask } from "../markers.js";
import { fairShare, shrinkToFit, sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { looseTokens, withChanges, type Changes, type Entry, type Group } from "../view/entry.js";

type Key = "text" | "input" | "output";

/** A text that may be clipped. */
interface Field {
  index: number;
  key: Key;
  tokens: number;
}

function keysOf(part: Part): Key[] {
  switch (part.type) {
    case "text":
      return ["text"];
    case "reasoning":
      return part.signature === undefined && part.issuer === undefined ? ["text"] : [];
    case "tool-call":
      return part.providerExecuted ? [] : ["input"];
    case "tool-result":
      return ["output"];
    case "tool":
      return ["input", "output"];
    default:
      return [];
  }
}

const textAt = (part: Part | null | undefined, key: Key): string =>
  (part as Partial<Record<Key, string>> | null | undefined)?.[key] ?? "";

function fieldsOf(entry: Entry): Field[] {
  const { role } = entry.original;
  if (entry.pinned || role === "system") return [];
  return entry.parts.flatMap((part, index) => {
    // A result inside a reply is of a tool that the provider ran, and has a shape that it checks.
    if (!part || (part.type === "tool-result" && role === "assistant")) return [];
    const keys = keysOf(part).filter((key) => noteInMask(textAt(part, key)) === undefined);
    return keys.map((key) => ({ index, key, tokens: entry.count(textAt(part, key)) }));
  });
}

/** Clips each field to the tokens that `capOf` allows it, always from its original text. */
function clipEntry(entry: Entry, capOf: (field: Field) => number, settings: Settings): Entry {
  const changes: Changes = {};
  for (const field of fieldsOf(entry)) {
    const cap = capOf(field);
    if (field.tokens <= cap) continue;
    const { index, key } = field;
    const clipped = clipOversized(textAt(entry.original.parts[index], key), cap, settings);
    if (entry.count(clipped) < field.tokens) changes[index] = { ...changes[index], [key]: clipped };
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
  return groups.map((group) => group.map((entry) => clipEntry(entry, capOf, settings)));
}

/** What no clip can take from `groups`: framing, media and signed reasoning. */
export function unclippableTokens(groups: readonly Group[]): number {
  return looseTokens(groups) - sum(groups.flat().flatMap(fieldsOf), ({ tokens }) => tokens);
}

/** Clips the longest texts of `groups` alike, until they fit in `budget` or only markers are left. */
export function squeeze(groups: readonly Group[], budget: number, settings: Settings): Group[] {
  if (looseTokens(groups) <= budget) return [...groups];
  const sizes = groups
    .flat()
    .flatMap(fieldsOf)
    .map(({ tokens }) => tokens);
  const allowance = Math.max(0, Math.floor(budget - unclippableTokens(groups)));
  function within(tokens: number): Group[] {
    const cap = fairShare(sizes, tokens);
    return groups.map((group) => group.map((entry) => clipEntry(entry, () => cap, settings)));
  }
  return shrinkToFit(within, looseTokens, { allowance, budget });
}
