import { imageDetail, type Family, type MediaPart } from "@windrow/messages";
import { imageTokens, type Counter } from "@windrow/tokens";
import { ENCODED_BLOB } from "../opaque.js";
import { imageMeta } from "image-meta";
import { pdfPages } from "./pdf.js";

/** How PNG, GIF, WebP and JPEG start in base64, and how much of each holds its dimensions. */
const HEADER_LENGTH: Record<string, number> = { iVBO: 64, R0lG: 64, UklG: 64, "/9j/": 131_072 };
const UNKNOWN_SIZE = { width: 1024, height: 1024 };

/** A page's picture and a usual amount of text. Gemini charges for the picture alone. */
const PAGE_TOKENS: Record<Family, number> = { anthropic: 2000, openai: 1500, gemini: 560 };

// Sound is charged by the second and other documents by their text, and we decode neither.
const FILE_TOKENS = { least: 1500, most: 30_000, bytesEach: 100 };

function dimensionsOf(data = ""): { width: number; height: number } {
  const length = HEADER_LENGTH[data.slice(0, 4)];
  if (!length) return UNKNOWN_SIZE;
  try {
    const bytes = Uint8Array.from(atob(data.slice(0, length)), (byte) => byte.charCodeAt(0));
    const { width, height } = imageMeta(bytes);
    // No provider takes a side this long, so such a header is not a real image's.
    return width && height && Math.max(width, height) <= 8192 ? { width, height } : UNKNOWN_SIZE;
  } catch {
    return UNKNOWN_SIZE;
  }
}

export function mediaTokens(media: MediaPart, family: Family | undefined): number {
  if (media.mediaType.startsWith("image")) {
    const detail = (family ?? "openai") === "openai" && imageDetail(media);
    const formula = detail === "low" || detail === "high" ? (`openai-${detail}` as const) : family;
    return imageTokens(dimensionsOf(media.data), formula ?? "openai");
  }
  const pages = pdfPages(media.data ?? "");
  if (pages) return pages * PAGE_TOKENS[family ?? "anthropic"];
  const bytes = (media.data?.length ?? 0) * 0.75;
  if (media.mediaType.startsWith("text/") && bytes > 0) return Math.ceil(bytes / 3);
  const { least, most, bytesEach } = FILE_TOKENS;
  return Math.min(most, Math.max(least, Math.ceil(bytes / bytesEach)));
}

/** Encrypted text is base64 of about what the model reads, at some four bytes a token. */
export function encryptedTokens(encrypted: string): number {
  return Math.ceil(encrypted.length / 5);
}

/** Its JSON, but for encoded files and ciphertext inside it, which the model does not read as text. */
export function opaqueTokens(value: unknown, count: Counter): number {
  let blobs = 0;
  const json = JSON.stringify(value ?? null, (_, inner: unknown) => {
    if (typeof inner !== "string" || !ENCODED_BLOB.test(inner)) return inner;
    blobs += Math.min(FILE_TOKENS.least, encryptedTokens(inner));
    return "";
  });
  return count(json) + blobs;
}
