import type { MediaPart } from "./message.js";

export const ANY_IMAGE = "image/*";
export const ANY_FILE = "application/octet-stream";
export const PDF = "application/pdf";

const DATA_URL = /^data:([^,]{1,200});base64,/;

/** Media that is given as a link or as a base64 `data:` URL. */
export function mediaAt(url: string, mediaType: string): MediaPart {
  const match = DATA_URL.exec(url);
  return match?.[1]
    ? { type: "media", mediaType: match[1], data: url.slice(match[0].length) }
    : { type: "media", mediaType, url };
}

export function urlOf({ data, mediaType, url }: MediaPart): string | undefined {
  return data === undefined ? url : `data:${mediaType};base64,${data}`;
}

export function isImage({ mediaType }: MediaPart): boolean {
  return mediaType.startsWith("image");
}

/** Whether OpenAI and Anthropic both take this: a common image or a PDF, inline or on the web. */
export function isCommonMedia({ data, mediaType, url = "" }: MediaPart): boolean {
  if (/^(image\/(png|jpeg|gif|webp)|application\/pdf)$/.test(mediaType) && data !== undefined) {
    return true;
  }
  // Only Gemini can open the links of its own file store.
  const isPublic = /^https?:\/\/(?!generativelanguage\.googleapis\.com\/)/i.test(url);
  return isPublic && /^(image\/(png|jpeg|gif|webp|\*)|application\/pdf)$/.test(mediaType);
}

const BASE64_MAGIC = Object.entries({
  iVBOR: "image/png",
  "/9j/": "image/jpeg",
  R0lGOD: "image/gif",
  UklGR: "image/webp",
});

/** Names the type of an inline image whose API did not, since the other APIs insist on it. */
export function withExactType(part: MediaPart): MediaPart {
  if (part.mediaType !== ANY_IMAGE && part.mediaType !== "image") return part;
  const found = BASE64_MAGIC.find(([magic]) => part.data?.startsWith(magic));
  return { ...part, mediaType: found?.[1] ?? ANY_IMAGE };
}
