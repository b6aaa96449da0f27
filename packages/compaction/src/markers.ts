// Clips and masks are stored formats: what is written here must stay readable in every release.
import type { MediaPart, Message, Part } from "@windrow/messages";
import { hash } from "./text.js";

const MASK = /^\[windrow v([12]): [^\n]{1,80} masked, [^\n]{1,80}ref w\d{9}[^\n]{0,160}\](?:\n|$)/;
const CLIP = /\[windrow v1: (\d+) characters clipped, ref (w\d{9})[^\]\n]{0,160}\]/;

export const REFERENCE = /\bw\d{9}\b/g;

/** Stands between kept messages that the provider would not accept as neighbours. */
export const GAP = "[windrow: turns folded here]";

/** Names a text by its content, so that it is found wherever it stands. Digits cost fewest tokens. */
export function referenceTo(text: string): string {
  return `w${String(hash(text) % 1e9).padStart(9, "0")}`;
}

export function referenceToMedia(media: MediaPart): string {
  return referenceTo(media.data ?? media.url ?? JSON.stringify(media.native ?? null));
}

/** The reference and length of the text that `text` is, or that it was clipped or masked from. */
export function originOf(text: string): { reference: string; length: number } {
  const [, length, masked] =
    /, (\d+) [^\n]{1,80}?ref (w\d{9})/.exec(readMask(text)?.marker ?? "") ?? [];
  if (masked) return { reference: masked, length: Number(length) };
  const [marker, missing, reference] = CLIP.exec(text) ?? [];
  return marker && reference
    ? { reference, length: text.length - marker.length + Number(missing) }
    : { reference: referenceTo(text), length: text.length };
}

const offer = (recallTool: string | undefined): string => (recallTool ? ` for ${recallTool}` : "");

export function clipMarker(missing: number, reference: string, recallTool?: string): string {
  return `[windrow v1: ${missing} characters clipped, ref ${reference}${offer(recallTool)}]`;
}

export function maskMarker(
  what: string,
  size: string,
  reference: string,
  recallTool?: string,
): string {
  return `[windrow v2: ${what} masked, ${size}, ref ${reference}${offer(recallTool)}]`;
}

export function withoutClipMarker(text: string, replacement = ""): string {
  return text.replace(CLIP, replacement);
}

/** The parts of a mask, or `undefined` if `text` is none. */
export function readMask(
  text: string,
): { version: number; marker: string; note: string } | undefined {
  const [marker, version] = MASK.exec(text) ?? [];
  return marker === undefined
    ? undefined
    : { version: Number(version), marker, note: text.slice(marker.length) };
}

/** What a mask says below its marker, or `undefined` if `text` is no mask. */
export function noteInMask(text: string): string | undefined {
  return readMask(text)?.note;
}

/** Whether all of a message is Windrow's own, as a repair's stand-in for a lost result is. */
export function isStandIn({ parts }: Message): boolean {
  const textOf = (part: Part): string =>
    part.type === "text" ? part.text : part.type === "tool-result" ? part.output : "";
  return parts.length > 0 && parts.every((part) => textOf(part).startsWith("[windrow:"));
}

export function hasMarker(text: string): boolean {
  return text.includes("[windrow v") || text.startsWith("[windrow:");
}
