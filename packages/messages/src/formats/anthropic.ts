import { loneText, readBody, readContent, writeBlocks, writeBody } from "../content.js";
import type { ContentPart, Layout } from "../content.js";
import { defineFormat } from "../define-format.js";
import { fail, inputObject, object, oneOf, string, toJson, type Fields } from "../fields.js";
import { ANY_IMAGE, isCommonMedia, isImage, PDF } from "../media.js";
import type { MediaPart, Message, Part, Role, ToolResultPart } from "../message.js";
import { leftover, notebook } from "../native.js";
import { LAYOUTS } from "../request.js";
import { checkAnthropic, mendAnthropic } from "./anthropic-rules.js";
import type { AnthropicMessage, AnthropicWritten } from "./types.js";

const NAME = "anthropic";

const { note, notesOf, opaque } = notebook<{
  list: boolean;
  layout: Layout;
  noContent: boolean;
  /** The block's type, where it is not the usual one for the part. */
  kind: string;
}>(NAME);

const ROLES: Record<string, Role> = { user: "user", assistant: "assistant", system: "system" };

function read(wire: Fields): Message {
  const role = oneOf(wire.role, "role", ROLES);
  if (wire.tool_calls != null) fail("tool_calls", "belongs to another API");
  const readPart = role === "assistant" ? readAssistantBlock : readUserBlock;
  // A system message may do no more than change the settings.
  const noContent = role === "system" && wire.content == null;
  return note(
    { role, parts: noContent ? [] : readContent(wire.content, "content", readPart) },
    { rest: leftover(wire, "role", "content"), list: Array.isArray(wire.content), noContent },
  );
}

function readAssistantBlock(block: Fields): Part {
  const { type } = block;
  if (type === "thinking" || type === "redacted_thinking") {
    const isRedacted = type !== "thinking";
    const [text, key] = isRedacted
      ? ["", "data"]
      : [string(block.thinking, "thinking"), "signature"];
    // Servers that imitate the API may not sign.
    const signed = block[key] != null && { signature: string(block[key], key) };
    return note(
      { type: "reasoning", text, ...signed, issuer: NAME, ...(isRedacted && { redacted: true }) },
      { rest: isRedacted ? leftover(block, "type", key) : leftover(block, "type", key, type) },
    );
  }
  if (type !== "tool_use" && type !== "server_tool_use" && type !== "mcp_tool_use") {
    return readBlock(block);
  }
  const providerExecuted = type !== "tool_use";
  const id = string(block.id, "id");
  const name = string(block.name, "name");
  const input = toJson(object(block.input, "input"), "input");
  const rest = leftover(block, "type", "id", "name", "input");
  return note(
    { type: "tool-call", id, name, input, ...(providerExecuted && { providerExecuted }) },
    { rest, kind: providerExecuted ? type : undefined },
  );
}

function readUserBlock(block: Fields): Part {
  if (block.type !== "tool_result") return readBlock(block);
  const { body, layout } = readBody(block.content ?? "", "content", readBlock);
  const id = string(block.tool_use_id, "tool_use_id");
  const result: ToolResultPart = { type: "tool-result", id, ...body };
  if (block.is_error === true || block.status === "failed") result.isError = true;
  if (block.status === "running") result.interim = true;
  const rest = leftover(block, "type", "tool_use_id", "content");
  return note(result, { rest, layout, noContent: block.content == null });
}

function readBlock(block: Fields): ContentPart {
  const kind = string(block.type, "type");
  if (kind === "text") {
    const text = string(block.text, "text");
    return note({ type: "text", text }, { rest: leftover(block, "type", "text") });
  }
  // The result of a provider-run tool is among these: it is encrypted in part, and must not change.
  if (kind !== "image" && kind !== "document") return opaque(block, block.tool_use_id);
  const source = object(block.source, "source");
  const notes = { kind, rest: leftover(block, "type", "source") };
  if (source.type === "content") return opaque(block);
  if (source.type === "text") {
    const text = string(source.data, "source.data");
    return note({ type: "text", text }, { ...notes, inner: leftover(source, "data") });
  }
  const media: MediaPart = { type: "media", mediaType: kind === "image" ? ANY_IMAGE : PDF };
  if (source.type === "url") media.url = string(source.url, "source.url");
  if (source.type === "base64") {
    media.mediaType = string(source.media_type, "source.media_type");
    media.data = string(source.data, "source.data");
  }
  const isInline = media.url !== undefined || media.data !== undefined;
  const inner = isInline ? leftover(source, media.url === undefined ? "data" : "url") : source;
  return note(media, { ...notes, inner });
}

function write(message: Message): unknown[] {
  const { role, parts } = message;
  const { rest, list, noContent } = notesOf(message);
  if (noContent && parts.length === 0) return [{ role, ...rest }];
  const content = (list ? undefined : loneText(parts, NAME)) ?? writeBlocks(parts, writeBlock);
  return [{ role: role === "tool" ? "user" : role, ...rest, content }];
}

function writeBlock(part: Part): unknown {
  const { kind, rest, inner } = notesOf(part);
  switch (part.type) {
    case "text":
      if (kind) return { type: kind, source: { ...inner, data: part.text }, ...rest };
      return { type: "text", text: part.text, ...rest };
    case "media": {
      const { data, url, mediaType } = part;
      const source = {
        ...inner,
        ...(data !== undefined && { type: "base64", media_type: mediaType, data }),
        ...(data === undefined && url !== undefined && { type: "url", url }),
      };
      return { type: kind ?? (isImage(part) ? "image" : "document"), source, ...rest };
    }
    case "reasoning": {
      const { text, signature } = part;
      if (part.redacted) return { type: "redacted_thinking", data: signature, ...rest };
      const signed = signature !== undefined && { signature };
      return { type: "thinking", thinking: text, ...signed, ...rest };
    }
    case "tool-call": {
      const { id, name, input } = part;
      return { type: kind ?? "tool_use", id, name, input: inputObject(input), ...rest };
    }
    case "tool-result":
      return writeResult(part);
    case "opaque":
      return part.format === NAME ? part.value : undefined;
    default:
      return undefined;
  }
}

function writeResult(part: ToolResultPart): Fields {
  const { rest, layout, noContent } = notesOf(part);
  const content = writeBody(part, layout, writeBlock);
  const block: Fields = { type: "tool_result", tool_use_id: part.id, ...rest };
  if (content !== "" || !noContent) block.content = content;
  const isError = part.isError === true;
  if (isError !== (block.is_error === true || block.status === "failed")) {
    // The API takes `status` or `is_error`, never both.
    if (block.status == null) block.is_error = isError;
    else block.status = isError ? "failed" : "completed";
  }
  return block;
}

/** Anthropic's Messages API. */
export const anthropic = /* @__PURE__ */ defineFormat<AnthropicMessage, AnthropicWritten>({
  name: NAME,
  family: "anthropic",
  results: "first-after-turn",
  system: "apart",
  mediaInResults: true,
  uniqueIds: true,
  request: LAYOUTS.anthropic,
  read,
  write,
  accepts: (part, role) =>
    part.type === "reasoning"
      ? part.issuer === NAME && Boolean(part.signature)
      : part.type === "media" && role === "user" && isCommonMedia(part),
  check: checkAnthropic,
  mend: mendAnthropic,
});
