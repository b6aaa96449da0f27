import type { MediaPart, Part } from "@windrow/messages";
import type { Call } from "../read/call-shape.js";
import { callsByResult } from "../read/exchanges.js";
import { noticeOf } from "../read/extract.js";
import { readCall } from "../read/reading.js";
import { usersWords } from "../read/user-text.js";
import { maskMarker, noteInMask, originOf, referenceToMedia } from "../markers.js";
import { wholeOutput } from "../opaque.js";
import type { Settings } from "../options.js";
import { partTokens } from "../size/request.js";
import { editableKeys } from "../view/editable.js";
import { oneLine } from "../text.js";
import {
  isHeld,
  withChanges,
  type Change,
  type Changes,
  type Entry,
  type Group,
} from "../view/entry.js";

/** Below this many tokens, a mask would save next to nothing. */
const LEAST_WORTH_MASKING = 48;

function maskText(
  what: string,
  text: string,
  note: string,
  { recallTool }: Settings,
  more = "",
): string {
  const { reference, length } = originOf(text);
  const marker = maskMarker(what, `${length} characters${more}`, reference, recallTool);
  return (note ? `${marker}\n${note}` : marker).toWellFormed();
}

function maskResult(call: Call, part: Part, output: string, settings: Settings): string {
  const { outcome, isPrinted } = readCall(call, part, settings);
  const attached = (part.type === "tool-result" && part.attachments?.length) || 0;
  const what = `${oneLine(call.name, 64).replaceAll(",", "")} ${isPrinted ? "output" : "result"}`;
  const more = attached > 0 ? ` and ${attached} attached` : "";
  return maskText(what, output, outcome === "ok" ? "" : outcome, settings, more);
}

function maskMedia(media: MediaPart, { recallTool }: Settings): string {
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

function maskOf(part: Part, entry: Entry, call: Call | undefined, settings: Settings): Change {
  const { role } = entry.original;
  if (part.type === "media") return { text: maskMedia(part, settings) };
  if (part.type === "text" && role === "user" && noteInMask(part.text) === undefined) {
    if (call) return { text: maskResult(call, part, part.text, settings) };
    if (!usersWords(part.text))
      return { text: maskText("notice", part.text, noticeOf(part.text), settings) };
  }
  if (!call || !("output" in part) || noteInMask(part.output) !== undefined) return null;
  if (part.type === "tool") return { output: maskResult(call, part, part.output, settings) };
  if (!editableKeys(part, role).includes("output")) return null;
  return {
    output: maskResult(call, part, wholeOutput(part), settings),
    dropAttachments: true,
  };
}

/** Masks results, media and injected text, oldest first, until `excess` tokens are freed. */
export function maskOldest(groups: readonly Group[], excess: number, settings: Settings): Group[] {
  let left = excess;
  return groups.map((group) => {
    if (left <= 0 || isHeld(group)) return group;
    const calls = callsByResult(group.map(({ original }) => original));
    return group.map((entry) => {
      const changes: Changes = {};
      let freed = 0;
      for (const [index, original] of entry.original.parts.entries()) {
        const part = entry.parts[index];
        if (!part || freed >= left) continue;
        const tokens =
          part.type === "tool" ? settings.count(part.output) : partTokens(part, settings);
        const mask =
          tokens >= LEAST_WORTH_MASKING && maskOf(original, entry, calls.get(original), settings);
        const saved = mask ? tokens - settings.count(mask.text ?? mask.output ?? "") : 0;
        if (!mask || saved < tokens / 4) continue;
        changes[index] = mask;
        freed += saved;
      }
      const masked = withChanges(entry, changes, settings);
      left -= entry.tokens - masked.tokens;
      return masked;
    });
  });
}
