import type { Counter } from "@windrow/tokens";
import { PATCH_HEADER } from "../read/edits.js";
import { errorLines, mostTelling } from "../read/error-lines.js";
import { GAP } from "../read/facts.js";
import { clipMarker, originOf, withoutClipMarker } from "../markers.js";
import { shrinkToFit } from "../numbers.js";
import { head, oneLine, tail } from "../text.js";

export interface ClipSettings {
  count: Counter;
  recallTool?: string | undefined;
}

const SHARE = { head: 0.6, keyLines: 0.25 };
const MOST_KEY_LINES = 40;
const SAMPLE_LENGTH = 2000;

/** About how many characters of `text` make `tokens` tokens, judged by its two ends. */
export function lengthFor(text: string, tokens: number, count: Counter): number {
  const sample = head(text, SAMPLE_LENGTH) + tail(text, SAMPLE_LENGTH);
  return Math.min(
    text.length - 1,
    Math.floor((tokens * sample.length) / Math.max(1, count(sample))),
  );
}

/** The lines that the ledger would want from the part that goes: files patched, and errors. */
function keyLines(middle: string, room: number): string[] {
  const patched = (middle.match(PATCH_HEADER) ?? []).map((line) => oneLine(line, 400));
  let left = room;
  const lines = [...patched, ...mostTelling(errorLines(middle), MOST_KEY_LINES)];
  return lines.filter((line) => (left -= line.length + GAP.length + 2) >= 0);
}

const followedByGaps = (lines: readonly string[]): string =>
  lines.map((line) => `${line}\n${GAP}`).join("\n");

/** Moves a cut to a line break, if one is near. */
function wholeLines(text: string, end: "head" | "tail"): string {
  const at = end === "head" ? text.lastIndexOf("\n") : text.indexOf("\n");
  const lines = end === "head" ? text.slice(0, at) : text.slice(at + 1);
  return at !== -1 && lines.length >= text.length * 0.8 ? lines : text;
}

/**
 * The head and tail of `text`, with a marker and the key lines between, within `maxTokens`. Where even
 * the marker does not fit it is returned alone, unless `text` is shorter.
 */
export function clipText(text: string, maxTokens: number, settings: ClipSettings): string {
  const { count, recallTool } = settings;
  // A clip of a clip still points to the original, and says all that is missing from it.
  const origin = originOf(text);
  const body = withoutClipMarker(text);

  function keep(length: number): string {
    const start = wholeLines(head(body, Math.floor(length * SHARE.head)), "head");
    const middle = body.slice(
      start.length,
      body.length - Math.floor(length * (1 - SHARE.head - SHARE.keyLines)),
    );
    const between = keyLines(middle, length * SHARE.keyLines);
    const end = wholeLines(
      tail(body, Math.min(body.length, length) - start.length - followedByGaps(between).length),
      "tail",
    );
    const shown = between.filter((line) => !end.includes(line));
    const missing = Math.max(
      1,
      origin.length - start.length - end.length - shown.join("\n").length,
    );
    const marker = clipMarker(missing, origin.reference, recallTool);
    const pieces = [start, marker, followedByGaps(shown), end];
    return pieces.filter(Boolean).join("\n").toWellFormed();
  }
  const room = maxTokens - count(clipMarker(origin.length, origin.reference, recallTool)) - 2;
  const allowance = room > 0 ? Math.max(0, lengthFor(body, room, count)) : 0;
  const clipped = shrinkToFit(keep, count, { allowance, budget: maxTokens });
  return clipped.length < text.length || count(clipped) < count(text) ? clipped : text;
}
