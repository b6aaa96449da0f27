import type { Message, Part } from "@windrow/messages";
import { CLIP_TEXT_CHARS, CLIP_TOOL_CHARS } from "../constants.js";
import { head } from "../text.js";

export const TRUNCATED = " …[truncated]";

const OWN_TAG =
  /<(?=\s*(?:\/\s*)?(?:conversation|message|text|tool|input|output|summary)(?![\w-]))/gi;

/** Keeps quoted text from opening or closing a tag of the prompt. Other text stays as it is. */
export function escapeTags(text: string): string {
  return text.replace(OWN_TAG, "&lt;").toWellFormed();
}

function attribute(value: string): string {
  return value.replaceAll('"', "&quot;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function field(tag: string, text: string, limit: number): string {
  const kept = text.length > limit ? head(text, limit) + TRUNCATED : text;
  return `<${tag}>${escapeTags(kept)}</${tag}>`;
}

/** The characters to keep of a text, and of a call's input or output. */
type Lengths = Record<"text" | "tool", number>;

function renderPart(part: Part, lengths: Lengths): string {
  switch (part.type) {
    case "text":
      return field("text", part.text, lengths.text);
    case "media":
      return field("text", `[${part.mediaType} attached]`, lengths.text);
    case "tool":
    case "tool-call":
    case "tool-result": {
      const input = "input" in part ? field("input", part.input, lengths.tool) : "";
      const output = "output" in part ? field("output", part.output, lengths.tool) : "";
      const failed = "isError" in part && part.isError ? ' failed="true"' : "";
      return `<tool name="${attribute(part.name ?? "")}"${failed}>${input}${output}</tool>`;
    }
    default:
      return "";
  }
}

/** One message as a summariser sees it. Reasoning is left out. */
export function render(
  message: Message,
  lengths: Lengths = { text: Infinity, tool: Infinity },
): string {
  const body = message.parts.map((part) => renderPart(part, lengths)).join("");
  return `<conversation><message role="${attribute(message.role)}">${body}</message></conversation>`;
}

/** One message as `compactTranscript` shows it, with its long fields cut. Reasoning is left out. */
export function renderClipped(message: Message): string {
  return render(message, { text: CLIP_TEXT_CHARS, tool: CLIP_TOOL_CHARS });
}
