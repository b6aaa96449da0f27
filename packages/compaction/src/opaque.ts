import type { MediaPart, OpaquePart, Part } from "@windrow/messages";

/** Encoded files and ciphertext, which the model does not read as text. */
export const ENCODED_BLOB = /^(?:data:[^,]{0,100},)?[\w+/=-]{1000}/;

/** What can be read of a part that Windrow has no type for: its JSON, less blobs and its call's id. */
export function opaqueText({ value, callId }: OpaquePart): string {
  return JSON.stringify(value ?? null, (_, inner: unknown) =>
    typeof inner === "string" && (inner === callId || ENCODED_BLOB.test(inner)) ? undefined : inner,
  );
}

/** All the text of a result, with that of opaque blocks such as search results. */
export function wholeOutput(part: Extract<Part, { output: string }>): string {
  if (part.type === "tool" || !part.attachments) return part.output;
  const blocks = part.attachments.filter((block) => block.type === "opaque").map(opaqueText);
  return [part.output, ...blocks].filter(Boolean).join("\n");
}

const TEXT_TYPE = /^text\/|[/+](?:x-)?(?:json|ndjson|xml|ya?ml|toml|csv|javascript|sql|sh)\b/i;

/** The text of an attached file, if it is a text file. */
export function attachedText({ mediaType, data }: MediaPart): string | undefined {
  if (!data || !TEXT_TYPE.test(mediaType)) return undefined;
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0)));
  } catch {
    return undefined;
  }
}
