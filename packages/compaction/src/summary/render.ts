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

function renderPart(part: Part): string {
  switch (part.type) {
    case "text":
      return field("text", part.text, CLIP_TEXT_CHARS);
    case "media":
      return field("text", `[${part.mediaType} attached]`, CLIP_TEXT_CHARS);
    case "tool":
    case "tool-call":
    case "tool-result": {
      const input = "input" in part ? field("input", part.input, CLIP_TOOL_CHARS) : "";
      const output = "output" in part ? field("output", part.output, CLIP_TOOL_CHARS) : "";
      const failed = "isError" in part && part.isError ? ' failed="true"' : "";
      return `<tool name="${attribute(part.name ?? "")}"${failed}>${input}${output}</tool>`;
    }
    default:
      return "";
  }
}

/** One message as the summariser sees it, with its long fields cut. Reasoning is left out. */
export function renderClipped(message: Message): string {
  const body = message.parts.map(renderPart).join("");
  return `<conversation><message role="${attribute(message.role)}">${body}</message></conversation>`;
}
