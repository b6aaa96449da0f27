// LangChain and the Agents SDK both hold content as a string or a list of blocks. A part keeps the
// block that it was read from, so that an edit changes its text and nothing else.
import { aiSdk, type MediaPart, type Part, type ToolResultPart } from "@windrow/messages";
import type { Fields } from "./fields.js";

export function withBlock<P extends Exclude<Part, { type: "opaque" }>>(part: P, block: Fields): P {
  return { ...part, native: { integrations: block } };
}

function blockOf(part: Part): Fields | undefined {
  return part.type === "opaque" ? (part.value as Fields) : part.native?.integrations;
}

/** `source` is bytes, base64, a URL, or nothing where the provider holds the file. */
export function mediaOf(source: unknown, mediaType: string, block: Fields): MediaPart {
  // The AI SDK takes media in all of these forms, so its format knows them.
  const { parts } = aiSdk.read({
    role: "user",
    content: [{ type: "file", data: source, mediaType }],
  });
  return withBlock(
    parts.find((part) => part.type === "media") ?? { type: "media", mediaType },
    block,
  );
}

/** A result's blocks as one text, and what came with it. */
export function bodyOf(parts: readonly Part[]): Pick<ToolResultPart, "output" | "attachments"> {
  const output = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  const attachments = parts.filter((part) => part.type === "media" || part.type === "opaque");
  return attachments.length > 0 ? { output, attachments } : { output };
}

/** The blocks of `parts`. A text that has none, such as a masked image, gets one of `textType`. */
export function blocksOf(parts: readonly Part[], textType: string): Fields[] {
  return parts.flatMap<Fields>((part) => {
    const block = blockOf(part);
    if (part.type !== "text") return block ?? [];
    return { type: textType, ...block, text: part.text };
  });
}

/** The reverse of `bodyOf`. */
export function contentOf(result: ToolResultPart, textType: string): string | Fields[] {
  const { output, attachments = [] } = result;
  if (attachments.length === 0) return output;
  const text: Part[] = output === "" ? [] : [{ type: "text", text: output }];
  return blocksOf([...text, ...attachments], textType);
}
