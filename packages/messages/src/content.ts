// What the APIs share: content that is a string or a list of blocks.
import { each, expected, type Fields } from "./fields.js";
import type { MediaPart, Native, OpaquePart, Part, TextPart, ToolResultPart } from "./message.js";

export type ContentPart = TextPart | MediaPart | OpaquePart;

export function readContent<P extends Part>(
  content: unknown,
  path: string,
  read: (block: Fields) => P,
): (P | TextPart)[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  if (!Array.isArray(content)) expected(path, "a string or an array", content);
  return each(content, path, read);
}

/** Writes the parts that have a spelling in this API. */
export function writeBlocks(parts: readonly Part[], write: (part: Part) => unknown): unknown[] {
  return parts.map(write).filter((block) => block !== undefined);
}

/** The text of a lone text part, which every API but Gemini takes as a bare string. */
export function loneText(parts: readonly Part[], format: string): string | undefined {
  const [part] = parts;
  return parts.length === 1 && part?.type === "text" && !part.native?.[format]
    ? part.text
    : undefined;
}

export function textOf(parts: readonly Part[]): string {
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
}

/** How a result's blocks lay: the length and leftovers of each text, and null for an attachment. */
export type Layout = ({ length: number; native?: Native } | null)[];

type Body = Pick<ToolResultPart, "output" | "attachments">;

/** Makes one text of a list of blocks, with the layout that `splitBlocks` needs to undo it. */
export function joinBlocks(parts: readonly ContentPart[]): { body: Body; layout: Layout } {
  const texts: string[] = [];
  const attachments: (MediaPart | OpaquePart)[] = [];
  const layout = parts.map((part) => {
    if (part.type !== "text") {
      attachments.push(part);
      return null;
    }
    texts.push(part.text);
    return { length: part.text.length, ...(part.native && { native: part.native }) };
  });
  const output = texts.join("\n");
  return { body: attachments.length > 0 ? { output, attachments } : { output }, layout };
}

/** Reads a result's content. Only a list has a layout. */
export function readBody(
  content: unknown,
  path: string,
  read: (block: Fields) => ContentPart,
): { body: Body; layout?: Layout } {
  if (typeof content === "string") return { body: { output: content } };
  return joinBlocks(readContent(content, path, read));
}

/** The blocks as they lay. A text that no longer fits its layout becomes one block. */
export function splitBlocks({ output, attachments = [] }: Body, layout: Layout = []): Part[] {
  const parts: Part[] = [];
  let start = 0;
  let used = 0;
  let fits = true;
  for (const slot of layout) {
    if (slot) {
      const { length, ...leftovers } = slot;
      fits &&= start === 0 || output[start - 1] === "\n";
      parts.push({ type: "text", text: output.slice(start, start + length), ...leftovers });
      start += length + 1;
    } else {
      parts.push(...attachments.slice(used, ++used));
    }
  }
  if (fits && output.length === Math.max(start - 1, 0)) {
    return [...parts, ...attachments.slice(used)];
  }
  // The last block's leftovers are the ones to keep: a cache mark covers all that comes before it.
  const native = layout.findLast((slot) => slot !== null)?.native;
  const text: TextPart = { type: "text", text: output, ...(native && { native }) };
  return output === "" ? attachments : [text, ...attachments];
}

/** A result's content: a list where it was one or has attachments, and otherwise a string. */
export function writeBody(
  body: Body,
  layout: Layout | undefined,
  write: (part: Part) => unknown,
): string | unknown[] {
  if (!layout && !body.attachments?.length) return body.output;
  const blocks = writeBlocks(splitBlocks(body, layout), write);
  return blocks.length > 0 || layout?.length === 0 ? blocks : body.output;
}
