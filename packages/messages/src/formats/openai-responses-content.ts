import type { ContentPart, Layout } from "../content.js";
import { string, type Fields } from "../fields.js";
import { ANY_FILE, ANY_IMAGE, isImage, mediaAt, urlOf } from "../media.js";
import type { MediaPart, Part } from "../message.js";
import { leftover, notebook } from "../native.js";

export const NAME = "openai-responses";

export const { note, notesOf, opaque } = notebook<{
  /** The type of the item or block. */
  kind: string;
  /** The field that holds the part's content. */
  field: string;
  /** A message item's leftovers. Its first part has them too, and so can join another Message. */
  item: Fields;
  list: boolean;
  layout: Layout;
  /** The content's field was left out, or null. */
  absent: boolean;
}>(NAME);

const TEXT_TYPES = new Set(["input_text", "output_text", "summary_text", "reasoning_text"]);
const MEDIA_TYPES = new Set(["input_image", "input_file", "computer_screenshot"]);

export function readBlock(block: Fields): ContentPart {
  const kind = string(block.type, "type");
  if (TEXT_TYPES.has(kind) || kind === "refusal") {
    const field = kind === "refusal" ? kind : "text";
    const text = string(block[field], field);
    return note({ type: "text", text }, { kind, rest: leftover(block, "type", field) });
  }
  if (!MEDIA_TYPES.has(kind)) return opaque(block);
  const mediaType = kind === "input_file" ? ANY_FILE : ANY_IMAGE;
  const field = ["image_url", "file_data", "file_url"].find((key) => block[key] != null);
  const media: MediaPart = field
    ? mediaAt(string(block[field], field), mediaType)
    : { type: "media", mediaType };
  if (typeof block.filename === "string") media.filename = block.filename;
  return note(media, { kind, field, rest: field ? leftover(block, field) : block });
}

/** `textType` is for text that does not know its own. */
export function writeBlock(part: Part, textType = "input_text"): unknown {
  if (part.type === "opaque") return part.format === NAME ? part.value : undefined;
  const { kind, field, rest } = notesOf(part);
  if (part.type === "text") {
    const type = kind ?? textType;
    const required = !kind && type === "output_text" && { annotations: [] };
    return { type, [type === "refusal" ? type : "text"]: part.text, ...required, ...rest };
  }
  if (part.type !== "media") return undefined;
  const url = urlOf(part);
  if (kind) return { ...rest, ...(field && { [field]: url }) };
  if (isImage(part)) return { type: "input_image", image_url: url, detail: "auto" };
  return part.data === undefined
    ? { type: "input_file", file_url: url }
    : { type: "input_file", file_data: url, filename: part.filename ?? "document.pdf" };
}
