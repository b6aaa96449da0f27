// A mask stands where a result, a notice or an attachment was, with the lines of it that were chosen.
import type { MediaPart, Part } from "@windrow/messages";
import { maskMarker, noteInMask, originOf, referenceToMedia } from "../markers.js";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { resultText } from "../read/envelope.js";
import { callsByResult } from "../read/exchanges.js";
import { GAP, isUsers, relaysUser, type Event, type Facts, type KnownFile } from "../read/facts.js";
import { writeOutcome } from "../read/outcome-line.js";
import { usersWords } from "../read/user-text.js";
import { partTokens } from "../size/request.js";
import { oneLine } from "../text.js";
import { editableKeys } from "../view/editable.js";
import {
  looseTokens,
  withChanges,
  type Change,
  type Changes,
  type Entry,
  type Group,
} from "../view/entry.js";
import { excerptOfCall, excerptOfFile, excerptOfText, type Chosen } from "./excerpts.js";

/** About what a mask takes with no excerpt. A part that is not much larger is left as it is. */
const MASK_TOKENS = 48;
const LEAST_WORTH_MASKING = 80;

/** A part of a kept turn that a mask could stand for. */
interface Maskable {
  entry: Entry;
  index: number;
  /** As the caller gave it, which is how facts know it. */
  part: Part;
  /** The tool whose result it is. */
  tool: string | undefined;
  tokens: number;
}

function findMaskable(group: Group, settings: Settings): Maskable[] {
  const calls = callsByResult(group.map(({ original }) => original));
  return group.flatMap((entry) =>
    entry.original.parts.flatMap((part, index) => {
      const [now, tool] = [entry.parts[index], calls.get(part)?.name];
      const { role } = entry.original;
      const isNotice = (): boolean =>
        part.type === "text" && role === "user" && (tool !== undefined || !usersWords(part.text));
      if (
        !now ||
        !(
          part.type === "media" ||
          isNotice() ||
          (tool && editableKeys(part, role).includes("output"))
        )
      )
        return [];
      const tokens = now.type === "tool" ? settings.count(now.output) : partTokens(now, settings);
      return tokens >= LEAST_WORTH_MASKING ? { entry, index, part, tool, tokens } : [];
    }),
  );
}

/** An estimate that needs no reading. */
export function tokensWhenMasked(group: Group, settings: Settings): number {
  return (
    looseTokens([group]) - sum(findMaskable(group, settings), ({ tokens }) => tokens - MASK_TOKENS)
  );
}

export function mediaMask(media: MediaPart, { recallTool }: Settings): string {
  const size = media.data ? `${Math.round(media.data.length * 0.75)} bytes` : "linked";
  const marker = maskMarker(
    oneLine(media.mediaType, 64),
    size,
    referenceToMedia(media),
    recallTool,
  );
  const name = media.filename ?? (media.url?.startsWith("http") ? media.url : "");
  return `${marker}\n${oneLine(name, 160)}`.trimEnd().toWellFormed();
}

export interface Masks {
  /** The parts that are masked unless chosen, with the tokens that keeping each one adds. */
  parts: Map<Part, number>;
  apply: (groups: readonly Group[], chosen: Chosen) => Group[];
}

export function createMasks(groups: readonly Group[], facts: Facts, settings: Settings): Masks {
  const events = new Map<Part | undefined, Event>();
  // The user's words outrank the call that carried them, and are never masked.
  for (const event of facts.events)
    if (event.keptIn && (isUsers(event) || relaysUser(event) || !events.has(event.keptIn)))
      events.set(event.keptIn, event);
  const files = new Map<Part, KnownFile>();
  if (groups.length > 0)
    for (const file of facts.files)
      for (const { keptIn } of file.lines) if (keptIn) files.set(keptIn, file);

  function noteFor({ part }: Maskable, chosen: Chosen): string {
    const [event, file] = [events.get(part), files.get(part)];
    if (event?.type !== "called") {
      const text = part.type === "text" ? (noteInMask(part.text) ?? part.text) : "";
      return (event && excerptOfText(event, chosen.get(event))) || oneLine(text, 160);
    }
    const { outcome, lines } = excerptOfCall(event, chosen);
    const shown = file
      ? excerptOfFile(file, chosen.get(file), part).map(({ text }) => text)
      : lines;
    return [writeOutcome(outcome ?? { verdict: "unknown", quote: GAP }), ...shown].join("\n");
  }

  function maskOf(maskable: Maskable, chosen: Chosen): NonNullable<Change> {
    const { part, tool } = maskable;
    const note = noteFor(maskable, chosen);
    if (part.type === "media")
      return { text: [mediaMask(part, settings), note].join("\n").trimEnd() };
    const { reference, length } = originOf(resultText(part));
    const attached = (part.type === "tool-result" && part.attachments?.length) || 0;
    const what = tool === undefined ? "notice" : `${oneLine(tool, 64).replaceAll(",", "")} result`;
    const size = `${length} characters${attached > 0 ? ` and ${attached} attached` : ""}`;
    const text = `${maskMarker(what, size, reference, settings.recallTool)}\n${note}`
      .trimEnd()
      .toWellFormed();
    return part.type === "text"
      ? { text }
      : { output: text, ...(part.type === "tool-result" && { dropAttachments: true }) };
  }

  const parts = new Map<Part, number>();
  const byEntry = new Map<Entry, Maskable[]>();
  for (const maskable of groups.flatMap((group) => findMaskable(group, settings))) {
    const { entry, part, tokens } = maskable;
    const event = events.get(part);
    if (event && (isUsers(event) || relaysUser(event))) continue;
    const { text, output } = maskOf(maskable, new Map());
    const saved = tokens - settings.count(text ?? output ?? "");
    if (saved < tokens / 4) continue;
    parts.set(part, saved);
    byEntry.set(entry, [...(byEntry.get(entry) ?? []), maskable]);
  }

  function masked(entry: Entry, chosen: Chosen): Entry {
    const changes: Changes = {};
    for (const each of byEntry.get(entry) ?? [])
      if (!chosen.has(each.part)) changes[each.index] = maskOf(each, chosen);
    return withChanges(entry, changes, settings);
  }
  return {
    parts,
    apply: (kept, chosen) => kept.map((group) => group.map((entry) => masked(entry, chosen))),
  };
}
