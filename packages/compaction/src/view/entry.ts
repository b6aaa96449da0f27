import { detachEdits, type Message, type MessageRules, type Part } from "@windrow/messages";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { messageTokens } from "../size/request.js";
import { markLike } from "../size/unseen.js";

/** New content for one part, or `null` to remove it. A compactor's state stores these. */
export type Change = null | {
  text?: string | undefined;
  input?: string | undefined;
  output?: string | undefined;
  dropAttachments?: boolean | undefined;
};

/** By the part's index in the original message. */
export type Changes = Record<number, Change>;

/** One message of the conversation as it will be sent. Stages replace entries and never alter one. */
export interface Entry {
  /** Its index among the caller's messages after the system's, or -1 if compaction made it. */
  source: number;
  /** The caller's own object, and what it reads as. */
  given: unknown;
  original: Message;
  changes: Changes;
  /** The parts as they now are, each still at its original index. */
  parts: (Part | null)[];
  /** What goes in the request: `[given]` until something changes. */
  wire: unknown[];
  tokens: number;
  /** The caller pinned it, or the provider needs it. */
  pinned: boolean;
  /** It holds the provider's own compaction. */
  compaction?: MessageRules["compaction"];
  /** It is a bridge between such a message and the recap. */
  precedesRecap?: boolean;
  /** What a bridge before it must hold, where the provider wants reasoning in every reply. */
  bridgeReasoning?: Part;
}

/** Messages that stay or go together. */
export type Group = Entry[];

export function entryOf(
  given: unknown,
  original: Message,
  source: number,
  settings: Settings,
): Entry {
  const tokens = messageTokens(original, settings);
  const { parts } = original;
  return {
    source,
    given,
    original,
    changes: {},
    parts,
    wire: [given],
    tokens,
    pinned: false,
  };
}

/** A message that compaction itself adds. */
export function madeEntry(
  role: Message["role"],
  text: string,
  settings: Settings,
  before: Part[] = [],
): Entry {
  const [given] = settings.format.write([{ role, parts: [...before, { type: "text", text }] }]);
  return entryOf(given, settings.format.read(given), -1, settings);
}

function changePart(part: Part, change: Change | undefined): Part | null {
  if (change === undefined) return part;
  if (change === null) return null;
  const { dropAttachments, ...content } = change;
  if (part.type === "media" || part.type === "opaque")
    return { type: "text", text: content.text ?? "" };
  const changed = { ...part, ...content } as Part;
  if (dropAttachments && changed.type === "tool-result") delete changed.attachments;
  return changed;
}

export function withChanges(entry: Entry, more: Changes, settings: Settings): Entry {
  const { format } = settings;
  if (Object.keys(more).length === 0) return entry;
  const changes = { ...entry.changes };
  for (const [index, change] of Object.entries(more)) {
    changes[Number(index)] = change && { ...changes[Number(index)], ...change };
  }
  const parts = entry.original.parts.map((part, index) => changePart(part, changes[index]));
  const left = parts.filter((part) => part !== null);
  const changed = new Set(parts.flatMap((part, index) => (part && changes[index] ? [part] : [])));
  const edited = { ...entry.original, parts: detachEdits(left, changed) };
  let wire: unknown[] = [];
  if (edited.parts.length > 0) {
    wire = format.replace ? [format.replace(entry.given, edited)] : format.write([edited]);
  }
  // Measured as written, since a format may wrap what it is given.
  const tokens = sum(wire, (message) =>
    messageTokens(markLike(format.read(message), entry.original), settings),
  );
  return { ...entry, changes, parts, wire, tokens };
}

/** The tokens that compaction is free to work on: those of all but pinned messages. */
export function looseTokens(groups: readonly Group[]): number {
  return sum(groups, (group) => sum(group, (entry) => (entry.pinned ? 0 : entry.tokens)));
}

export function isHeld(group: Group): boolean {
  return group.some((entry) => entry.pinned);
}

export function hasPart(group: Group, test: (part: Part) => boolean): boolean {
  return group.some((entry) => entry.parts.some((part) => part !== null && test(part)));
}
