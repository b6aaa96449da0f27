import { loneText, readBody, readContent, textOf, writeBlocks, writeBody } from "../content.js";
import type { ContentPart, Layout } from "../content.js";
import { defineFormat, emptyMessages } from "../define-format.js";
import { each, object, oneOf, string, type Fields } from "../fields.js";
import { ANY_FILE, ANY_IMAGE, isCommonMedia, isImage, mediaAt, PDF, urlOf } from "../media.js";
import type { MediaPart, Message, Part, Role, ToolCallPart, ToolResultPart } from "../message.js";
import { leftover, notebook } from "../native.js";
import { readReasoning, writeReasoning } from "./openai-chat-reasoning.js";
import type { OpenAIChatMessage, OpenAIChatWritten } from "./types.js";

const NAME = "openai-chat";

const { note, notesOf, opaque } = notebook<{
  developer: boolean;
  list: boolean;
  layout: Layout;
  /** The wire's type or field, where it is not the usual one for the part. */
  kind: string;
}>(NAME);

const ROLES: Record<string, Role> = {
  system: "system",
  developer: "system",
  user: "user",
  assistant: "assistant",
  tool: "tool",
  function: "tool",
};

const AUDIO_FORMATS = new Map([
  ["audio/wav", "wav"],
  ["audio/mp3", "mp3"],
  ["audio/mpeg", "mp3"],
]);

function read(wire: Fields): Message {
  const role = oneOf(wire.role, "role", ROLES);
  if (role === "tool") return { role, parts: [readResult(wire)] };
  const taken = ["role", "content"];
  const hasNoContent = role === "assistant" && wire.content == null;
  let parts: Part[] = hasNoContent ? [] : readContent(wire.content, "content", readBlock);
  if (role === "assistant") {
    parts = [...readReasoning(wire, taken), ...parts, ...readActions(wire, taken)];
  }
  return note(
    { role, parts },
    {
      rest: leftover(wire, ...taken),
      developer: wire.role === "developer",
      list: Array.isArray(wire.content),
    },
  );
}

function readActions(wire: Fields, taken: string[]): Part[] {
  const parts: Part[] =
    wire.tool_calls == null ? [] : each(wire.tool_calls, "tool_calls", readCall);
  if (parts.length > 0) taken.push("tool_calls");
  if (wire.function_call != null) {
    const inner = object(wire.function_call, "function_call");
    const name = string(inner.name, "function_call.name");
    const input = string(inner.arguments, "function_call.arguments");
    const notes = { kind: "function_call", inner: leftover(inner, "name", "arguments") };
    parts.push(note({ type: "tool-call", id: "", name, input }, notes));
    taken.push("function_call");
  }
  if (typeof wire.refusal === "string") {
    parts.push(note({ type: "text", text: wire.refusal }, { kind: "refusal-field" }));
    taken.push("refusal");
  }
  return parts;
}

function readCall(call: Fields): ToolCallPart {
  const isCustom = call.type === "custom";
  const [kind, field] = isCustom ? ["custom", "input"] : ["function", "arguments"];
  const inner = object(call[kind], kind);
  const id = string(call.id, "id");
  const name = string(inner.name, `${kind}.name`);
  return note(
    { type: "tool-call", id, name, input: string(inner[field], `${kind}.${field}`) },
    {
      // Some servers leave the type out.
      kind: isCustom ? kind : call.type === "function" ? undefined : "untyped",
      rest: call.type === kind ? leftover(call, "id", "type", kind) : leftover(call, "id", kind),
      inner: leftover(inner, "name", field),
    },
  );
}

function readResult(wire: Fields): ToolResultPart {
  const isLegacy = wire.role === "function";
  const { body, layout } = readBody(
    wire.content === null ? "" : wire.content,
    "content",
    readBlock,
  );
  const call = isLegacy
    ? { id: "", name: string(wire.name, "name") }
    : { id: string(wire.tool_call_id, "tool_call_id") };
  const rest = leftover(wire, "role", "content", isLegacy ? "name" : "tool_call_id");
  const kind = isLegacy ? "function_call" : undefined;
  return note({ type: "tool-result", ...call, ...body }, { rest, layout, kind });
}

function readBlock(block: Fields): ContentPart {
  const type = string(block.type, "type");
  if (type === "text" || type === "refusal") {
    const notes = { rest: leftover(block, "type", type), kind: type === "text" ? undefined : type };
    return note({ type: "text", text: string(block[type], type) }, notes);
  }
  if (type !== "image_url" && type !== "input_audio" && type !== "file") return opaque(block);
  if (typeof block[type] === "string") return opaque(block);
  const inner = object(block[type], type);
  const notes = { kind: type, rest: leftover(block, "type", type) };
  if (type === "image_url") {
    const image = mediaAt(string(inner.url, "image_url.url"), ANY_IMAGE);
    return note(image, { ...notes, inner: leftover(inner, "url") });
  }
  if (type === "input_audio") {
    const mediaType = `audio/${string(inner.format, "input_audio.format")}`;
    const data = string(inner.data, "input_audio.data");
    return note({ type: "media", mediaType, data }, { ...notes, inner: leftover(inner, "data") });
  }
  const file: MediaPart =
    inner.file_data == null
      ? { type: "media", mediaType: ANY_FILE }
      : mediaAt(string(inner.file_data, "file.file_data"), ANY_FILE);
  if (typeof inner.filename === "string") file.filename = inner.filename;
  return note(file, { ...notes, inner: leftover(inner, "file_data") });
}

function write(message: Message, isOwn: boolean): unknown[] {
  const { role, parts } = message;
  if (role === "tool") return writeBlocks(parts, writeResult);
  const { rest, developer, list } = notesOf(message);
  const wire: Fields = { role: developer && role === "system" ? "developer" : role, ...rest };
  const blocks: Part[] = [];
  const calls: Fields[] = [];
  for (const part of parts) {
    const { kind, inner } = notesOf(part);
    if (part.type === "reasoning") writeReasoning(part, wire);
    else if (part.type === "text" && kind === "refusal-field") wire.refusal = part.text;
    else if (part.type !== "tool-call") blocks.push(part);
    else if (kind !== "function_call") calls.push(writeCall(part));
    else wire.function_call = { ...inner, name: part.name, arguments: part.input };
  }
  if (list) wire.content = writeBlocks(blocks, writeBlock);
  else if (blocks.length === 0) Object.assign(wire, !isOwn && { content: null });
  // Many compatible servers take a list only from the user.
  else if (role !== "user" && blocks.every(({ type }) => type === "text")) {
    wire.content = textOf(blocks);
  } else wire.content = loneText(blocks, NAME) ?? writeBlocks(blocks, writeBlock);
  if (calls.length > 0) wire.tool_calls = calls;
  return [wire];
}

function writeCall(part: ToolCallPart): Fields {
  const { id, name, input } = part;
  const { kind, rest, inner } = notesOf(part);
  if (kind === "custom") return { id, type: kind, custom: { ...inner, name, input }, ...rest };
  const type = kind !== "untyped" && { type: "function" };
  return { id, ...type, function: { ...inner, name, arguments: input }, ...rest };
}

function writeResult(part: Part): Fields | undefined {
  if (part.type !== "tool-result") return undefined;
  const { kind, rest, layout } = notesOf(part);
  const content = writeBody(part, layout, writeBlock);
  return {
    ...(kind ? { role: "function", name: part.name } : { role: "tool", tool_call_id: part.id }),
    ...rest,
    content: content === "" && rest?.content === null ? null : content,
  };
}

function writeBlock(part: Part): unknown {
  if (part.type === "opaque") return part.format === NAME ? part.value : undefined;
  const { kind, rest, inner } = notesOf(part);
  if (part.type === "text") {
    const type = kind === "refusal" ? kind : "text";
    return { type, [type]: part.text, ...rest };
  }
  if (part.type !== "media") return undefined;
  const format = AUDIO_FORMATS.get(part.mediaType);
  const type = kind ?? (isImage(part) ? "image_url" : format ? "input_audio" : "file");
  const url = urlOf(part);
  if (type === "image_url") return { type, image_url: { url, ...inner }, ...rest };
  if (type === "input_audio") {
    return { type, input_audio: { data: part.data, format, ...inner }, ...rest };
  }
  const name = !kind && { filename: part.filename ?? "document.pdf" };
  return {
    type,
    file: { ...name, ...inner, ...(url !== undefined && { file_data: url }) },
    ...rest,
  };
}

/** OpenAI's Chat Completions, and the many servers that speak it. */
export const openaiChat = /* @__PURE__ */ defineFormat<OpenAIChatMessage, OpenAIChatWritten>({
  name: NAME,
  family: "openai",
  results: "after-message",
  system: "anywhere",
  mediaInResults: false,
  read,
  write,
  accepts(part, role) {
    if (part.type !== "media" || role !== "user") return false;
    if (isImage(part)) return isCommonMedia(part);
    return part.data !== undefined && (part.mediaType === PDF || AUDIO_FORMATS.has(part.mediaType));
  },
  answer: (result, call) =>
    notesOf(call).kind === "function_call" && !result.native?.[NAME]
      ? note(result, { kind: "function_call" })
      : result,
  check: (pairing, messages, wire) => [
    // The API does not pair the older `function` messages with calls.
    ...pairing.filter(({ index }) => wire[index]?.role !== "function"),
    ...emptyMessages(messages, (m) => m.parts.length === 0 && notesOf(m).rest?.audio == null),
  ],
});
