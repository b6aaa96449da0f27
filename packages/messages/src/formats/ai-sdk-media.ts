// The AI SDK takes media as text, bytes or a URL object, bare or tagged. A Message is plain JSON,
// so the form is noted and made again on the way back.
import { isBytes, readBytes, writeBytes, type ByteForm } from "../bytes.js";
import { isFields, type Fields } from "../fields.js";
import { ANY_FILE, ANY_IMAGE, isImage, mediaAt } from "../media.js";
import type { MediaPart, OpaquePart } from "../message.js";
import { leftover, notebook } from "../native.js";

type Form = "URL" | ByteForm;

const { note, notesOf, opaque } = notebook<{
  /** The field that holds the source, and the one inside it where the source is tagged. */
  field: string;
  tag: string;
  form: Form;
  /** How the source started, if it was a `data:` URL. */
  prefix: string;
}>("ai-sdk");

export function isMediaType(type: string): boolean {
  return /^(image|file|media)(-|$)/.test(type);
}

export function readMedia(block: Fields, type: string): MediaPart | OpaquePart {
  const field = ["image", "data", "url"].find((key) => block[key] != null);
  const outer = field && block[field];
  const tagged = isFields(outer) && typeof outer.type === "string" ? outer : undefined;
  const tag = tagged && String(tagged.type);
  if (tag === "text") return opaque(block);
  const source = tagged && tag ? tagged[tag] : outer;

  const fallback = type.startsWith("image") ? ANY_IMAGE : ANY_FILE;
  const stated = typeof block.mediaType === "string" ? block.mediaType : fallback;
  const mediaType = stated.includes("/") ? stated : `${stated}/*`;
  let media: MediaPart = { type: "media", mediaType };
  let form: Form | undefined;
  let prefix: string | undefined;
  if (isBytes(source)) {
    ({ data: media.data, form } = readBytes(source));
  } else if (source instanceof URL || typeof source === "string") {
    const text = String(source);
    if (source instanceof URL) form = "URL";
    // Base64 has no colon.
    if (!text.slice(0, 40).includes(":")) media.data = text;
    else {
      media = mediaAt(text, mediaType);
      if (media.data !== undefined) prefix = text.slice(0, text.length - media.data.length);
    }
  } else return note(media, { rest: block });

  if (typeof block.filename === "string") media.filename = block.filename;
  const inner = tagged && tag ? leftover(tagged, tag) : undefined;
  return note(media, { rest: leftover(block, field ?? ""), inner, field, tag, form, prefix });
}

export function writeMedia(part: MediaPart, inResult: boolean): Fields {
  const { data, url = "", mediaType, filename } = part;
  const { rest, inner, field, tag, form, prefix = "" } = notesOf(part);
  if (rest) {
    if (!field) return rest;
    const text = data === undefined ? url : prefix + data;
    const source = form === "URL" ? new URL(text) : writeBytes(text, form);
    return { ...rest, [field]: tag ? { ...inner, [tag]: source } : source };
  }
  const name = filename !== undefined && { filename };
  if (!inResult) return { type: "file", data: data ?? url, mediaType, ...name };
  if (data !== undefined) return { type: "file", data: { type: "data", data }, mediaType, ...name };
  // The newer spelling of a link needs a URL object, which would not survive as JSON.
  return { type: isImage(part) ? "image-url" : "file-url", url };
}
