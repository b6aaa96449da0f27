import { isBytes, readBytes, writeBytes, type ByteForm } from "../bytes.js";
import { textOf } from "../content.js";
import { defineFormat } from "../define-format.js";
import { each, expected, inputObject, object, oneOf } from "../fields.js";
import { string, toJson, type Fields } from "../fields.js";
import { ANY_IMAGE, isImage, withExactType } from "../media.js";
import type { MediaPart, Message, Part, Role, ToolCallPart } from "../message.js";
import { leftover, notebook } from "../native.js";
import type { OllamaMessage, OllamaWritten } from "./types.js";

const NAME = "ollama";

const { note, notesOf } = notebook<{
  form: ByteForm;
  /** `content` or `arguments` was left out, or null. */
  absent: boolean;
}>(NAME);

const ROLES: Record<string, Role> = {
  system: "system",
  user: "user",
  assistant: "assistant",
  tool: "tool",
};

const FIELDS = ["content", "images"];
const FIELDS_BY_ROLE: Record<Role, string[]> = {
  system: FIELDS,
  user: FIELDS,
  assistant: [...FIELDS, "thinking", "tool_calls"],
  tool: [...FIELDS, "tool_name", "tool_call_id"],
};

/** An empty string or list says nothing, and stays among the leftovers. */
function isFilled(value: unknown): boolean {
  return value != null && value !== "" && !(Array.isArray(value) && value.length === 0);
}

function read(wire: Fields): Message {
  const role = oneOf(wire.role, "role", ROLES);
  const text = string(wire.content ?? "", "content");
  const images = readImages(wire.images ?? []);
  const taken = FIELDS_BY_ROLE[role].filter((key) => isFilled(wire[key]));
  const notes = { rest: leftover(wire, "role", ...taken), absent: wire.content == null };
  if (role === "tool") {
    const id = string(wire.tool_call_id ?? "", "tool_call_id");
    const name = string(wire.tool_name ?? "", "tool_name");
    const attachments = images.length > 0 && { attachments: images };
    const result: Part = { type: "tool-result", id, name, output: text, ...attachments };
    return { role, parts: [note(result, notes)] };
  }
  const parts: Part[] = text ? [{ type: "text", text }, ...images] : images;
  if (taken.includes("thinking")) {
    parts.unshift({ type: "reasoning", text: string(wire.thinking, "thinking") });
  }
  if (taken.includes("tool_calls")) parts.push(...each(wire.tool_calls, "tool_calls", readCall));
  return note({ role, parts }, notes);
}

function readImages(images: unknown): MediaPart[] {
  if (!Array.isArray(images)) expected("images", "an array", images);
  return images.map((image: unknown, index) => {
    const { data, form } = isBytes(image)
      ? readBytes(image)
      : { data: string(image, `images[${index}]`), form: undefined };
    const media = withExactType({ type: "media", mediaType: ANY_IMAGE, data });
    return note(media, { form, rest: {} });
  });
}

function readCall(call: Fields): ToolCallPart {
  const inner = object(call.function, "function");
  const id = string(call.id ?? "", "id");
  const name = string(inner.name, "function.name");
  const input = toJson(object(inner.arguments ?? {}, "function.arguments"), "function.arguments");
  return note(
    { type: "tool-call", id, name, input },
    {
      rest: id ? leftover(call, "id", "function") : leftover(call, "function"),
      inner: leftover(inner, "name", "arguments"),
      absent: inner.arguments == null,
    },
  );
}

function write(message: Message): unknown[] {
  const { role, parts } = message;
  if (role === "tool") return parts.flatMap(writeResult);
  const thinking = parts.flatMap((part) => (part.type === "reasoning" ? [part.text] : []));
  const calls = parts.flatMap((part) => (part.type === "tool-call" ? [writeCall(part)] : []));
  return [
    {
      role,
      ...writeContent(message, textOf(parts), parts),
      ...(thinking.length > 0 && { thinking: thinking.join("\n\n") }),
      ...(calls.length > 0 && { tool_calls: calls }),
    },
  ];
}

function writeContent(source: Message | Part, content: string, parts: readonly Part[]): Fields {
  const { rest, absent } = notesOf(source);
  const images = parts.flatMap((part) =>
    part.type === "media" ? [writeBytes(part.data ?? "", notesOf(part).form)] : [],
  );
  return {
    ...rest,
    ...((content || !absent) && { content }),
    ...(images.length > 0 && { images }),
  };
}

function writeCall(part: ToolCallPart): Fields {
  const { id, name, input } = part;
  const { rest, inner, absent } = notesOf(part);
  const args = !(absent && input === "{}") && { arguments: inputObject(input) };
  return { ...rest, ...(id && { id }), function: { ...inner, name, ...args } };
}

function writeResult(part: Part): Fields[] {
  if (part.type !== "tool-result") return [];
  const { id, name, output, attachments = [] } = part;
  const call = { ...(name && { tool_name: name }), ...(id && { tool_call_id: id }) };
  return [{ role: "tool", ...writeContent(part, output, attachments), ...call }];
}

/** Ollama's own `/api/chat`. Its OpenAI-compatible endpoint takes `openaiChat`. */
export const ollama = /* @__PURE__ */ defineFormat<OllamaMessage, OllamaWritten>({
  name: NAME,
  // Many templates match results with calls by their order.
  results: "after-message",
  resultsInOrder: true,
  system: "anywhere",
  mediaInResults: false,
  idsOptional: true,
  read,
  write,
  accepts: (part, role) =>
    part.type === "reasoning"
      ? !part.issuer && part.text !== ""
      : part.type === "media" && role === "user" && isImage(part) && part.data !== undefined,
  // Ollama gives any sequence to the model's template, so a repair could only lose something.
  check: () => [],
});
