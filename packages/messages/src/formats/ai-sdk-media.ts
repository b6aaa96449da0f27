// The AI SDK takes media as text, bytes or a URL object, bare or tagged. A Message is plain JSON,
// so the form is noted and made again on the way back.
import { isFields, type Fields } from "../fields.js";
import { ANY_FILE, ANY_IMAGE, isImage, mediaAt } from "../media.js";
import type { MediaPart, OpaquePart } from "../message.js";
import { leftover, notebook } from "../native.js";

type Form = "URL" | "ArrayBuffer" | "Uint8Array" | "Buffer";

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
  if (source instanceof ArrayBuffer || source instanceof Uint8Array) {
    media.data = toBase64(source);
    form =
      source instanceof ArrayBuffer
        ? "ArrayBuffer"
        : "readUInt8" in source
          ? "Buffer"
          : "Uint8Array";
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
    const source = restore(data === undefined ? url : prefix + data, form);
    return { ...rest, [field]: tag ? { ...inner, [tag]: source } : source };
  }
  const name = filename !== undefined && { filename };
  if (!inResult) return { type: "file", data: data ?? url, mediaType, ...name };
  if (data !== undefined) return { type: "file", data: { type: "data", data }, mediaType, ...name };
  // The newer spelling of a link needs a URL object, which would not survive as JSON.
  return { type: isImage(part) ? "image-url" : "file-url", url };
}

/** The same bytes are read again before every step. */
const encoded = new WeakMap<object, string>();

function toBase64(source: ArrayBuffer | Uint8Array): string {
  let text = encoded.get(source);
  if (text === undefined) {
    const bytes = source instanceof Uint8Array ? source : new Uint8Array(source);
    let binary = "";
    for (let start = 0; start < bytes.length; start += 8192) {
      binary += Reflect.apply(
        String.fromCharCode,
        null,
        bytes.subarray(start, start + 8192),
      ) as string;
    }
    encoded.set(source, (text = btoa(binary)));
  }
  return text;
}

function restore(text: string, form: Form | undefined): unknown {
  if (form === undefined) return text;
  if (form === "URL") return new URL(text);
  if (form === "Buffer" && "Buffer" in globalThis) return globalThis.Buffer.from(text, "base64");
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return form === "ArrayBuffer" ? bytes.buffer : bytes;
}
