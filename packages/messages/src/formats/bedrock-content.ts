// A block of Bedrock's Converse API is an object with one key, which names its kind.
import { isBytes, readBytes, writeBytes, type ByteForm } from "../bytes.js";
import type { ContentPart, Layout } from "../content.js";
import { fail, fromJson, isFields, object, string, toJson, type Fields } from "../fields.js";
import { ANY_FILE, isImage, PDF } from "../media.js";
import type { MediaPart, Part } from "../message.js";
import { leftover, notebook } from "../native.js";

export const NAME = "bedrock";

export const { note, notesOf, opaque } = notebook<{
  /** The block's key, where it is not the usual one for the part. */
  kind: string;
  /** The SDK gives bytes, and a JSON body gives base64. */
  form: ByteForm;
  layout: Layout;
}>(NAME);

/** The `format` of a document, by its media type. */
export const DOCUMENT_FORMATS = new Map([
  [PDF, "pdf"],
  ["text/csv", "csv"],
  ["text/html", "html"],
  ["text/markdown", "md"],
  ["text/plain", "txt"],
]);

const MEDIA_KINDS = ["image", "document", "video", "audio"];

export function readData(value: unknown, path: string): { data: string; form?: ByteForm } {
  return isBytes(value) ? readBytes(value) : { data: string(value, path) };
}

export function readBlock(block: Fields): ContentPart {
  if (block.type != null) fail("type", "belongs to another API");
  if (block.text != null) {
    const text = string(block.text, "text");
    return note({ type: "text", text }, { rest: leftover(block, "text") });
  }
  if (block.json !== undefined) {
    return note({ type: "text", text: toJson(block.json, "json") }, { kind: "json" });
  }
  const kind = MEDIA_KINDS.find((key) => block[key] != null);
  if (!kind) return opaque(block);
  const inner = object(block[kind], kind);
  const source = object(inner.source, `${kind}.source`);
  const mediaType =
    kind === "document"
      ? ([...DOCUMENT_FORMATS].find(([, format]) => format === inner.format)?.[0] ?? ANY_FILE)
      : `${kind}/${string(inner.format, `${kind}.format`)}`;
  const media: MediaPart = { type: "media", mediaType };
  if (typeof inner.name === "string") media.filename = inner.name;
  const rest = leftover(block, kind);
  if (source.s3Location != null) return note(media, { kind, rest, inner });
  if (source.bytes == null) return opaque(block);
  const { data, form } = readData(source.bytes, `${kind}.source.bytes`);
  return note({ ...media, data }, { kind, form, rest, inner: leftover(inner, "source") });
}

export function writeBlock(part: Part): unknown {
  if (part.type === "opaque") return part.format === NAME ? part.value : undefined;
  const { kind, form, rest, inner } = notesOf(part);
  if (part.type === "text") {
    const json = kind === "json" ? fromJson(part.text) : undefined;
    return json === undefined ? { text: part.text, ...rest } : { json };
  }
  if (part.type !== "media") return undefined;
  const { data, mediaType } = part;
  if (kind) {
    const source = data !== undefined && { source: { bytes: writeBytes(data, form) } };
    return { [kind]: { ...inner, ...source }, ...rest };
  }
  const source = { bytes: writeBytes(data ?? "", "Uint8Array") };
  if (isImage(part)) return { image: { format: mediaType.slice("image/".length), source } };
  return { document: { format: DOCUMENT_FORMATS.get(mediaType), name: nameFor(part), source } };
}

/** A name takes few characters, and no two documents of a request may share one. */
function nameFor({ filename = "document", data = "" }: MediaPart): string {
  const words = filename.slice(0, 100).match(/[a-z\d-]+/gi) ?? ["document"];
  return `${words.join(" ")} (${data.length})`;
}

export function isCachePoint(part: Part): boolean {
  return part.type === "opaque" && isFields(part.value) && part.value.cachePoint != null;
}
