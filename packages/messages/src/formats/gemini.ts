import { writeBlocks } from "../content.js";
import { defineFormat, emptyMessages, flag } from "../define-format.js";
import { each, fail, fromJson, inputObject, isFields } from "../fields.js";
import { object, oneOf, string, toJson, type Fields } from "../fields.js";
import { ANY_FILE } from "../media.js";
import type { MediaPart, Message, OpaquePart, Part, Role } from "../message.js";
import type { ToolCallPart, ToolResultPart } from "../message.js";
import { leftover, notebook } from "../native.js";
import { LAYOUTS } from "../request.js";
import type { GeminiContent, GeminiWritten } from "./types.js";

const NAME = "gemini";

/** What Gemini 3 takes for the signature of a call that it did not make. */
const STAND_IN_SIGNATURE = "skip_thought_signature_validator";

const { note, notesOf, opaque } = notebook<{
  /** The REST API also takes snake_case names, and the Python SDK saves them. */
  snake: boolean;
  /** The role, `args` or `response` was left out. */
  absent: boolean;
  json: boolean;
}>(NAME);

const ROLES: Record<string, Role> = {
  user: "user",
  model: "assistant",
  function: "user",
  tool: "user",
  system: "system",
};

const SNAKE_CASE = {
  functionCall: "function_call",
  functionResponse: "function_response",
  inlineData: "inline_data",
  fileData: "file_data",
  mimeType: "mime_type",
  fileUri: "file_uri",
};

type Key = keyof typeof SNAKE_CASE;

function spell(key: Key, snake: boolean | undefined): string {
  return snake ? SNAKE_CASE[key] : key;
}

/** The key as `part` spells it, if it has it. */
function find(part: Fields, key: Key): string | undefined {
  if (part[key] != null) return key;
  return part[SNAKE_CASE[key]] == null ? undefined : SNAKE_CASE[key];
}

function read(wire: Fields): Message {
  const role = oneOf(wire.role ?? "user", "role", ROLES);
  // A reply that was cut off or blocked has no parts at all.
  const isCutOff = role === "assistant" && wire.parts == null;
  const parts = isCutOff ? [] : each(wire.parts, "parts", (part) => readPart(part, role));
  const isUsual = wire.role === "user" || wire.role === "model";
  const rest = isUsual ? leftover(wire, "parts", "role") : leftover(wire, "parts");
  return note({ role, parts }, { rest, absent: wire.role == null });
}

function readPart(part: Fields, role: Role): Part {
  const call = find(part, "functionCall");
  if (call) return role === "assistant" ? readCall(part, call) : fail(call, "needs the role model");
  const response = find(part, "functionResponse");
  if (response && role === "assistant") fail(response, "needs the role user");
  if (response) return readResult(part, response);
  if (part.text == null) return readMedia(part);
  const text = string(part.text, "text");
  if (part.thought !== true) return note({ type: "text", text }, { rest: leftover(part, "text") });
  const signature = part.thoughtSignature ?? undefined;
  const signed = signature !== undefined && { signature: string(signature, "thoughtSignature") };
  const rest = leftover(part, "text", "thoughtSignature");
  return note({ type: "reasoning", text, ...signed, issuer: NAME }, { rest });
}

/** The id is optional, and an empty one stays among the leftovers. */
function identify(inner: Fields, key: string): { id: string; name: string; taken: string[] } {
  const id = string(inner.id ?? "", `${key}.id`);
  return { id, name: string(inner.name, `${key}.name`), taken: id ? ["id", "name"] : ["name"] };
}

function readCall(part: Fields, key: string): ToolCallPart {
  const inner = object(part[key], key);
  const { id, name, taken } = identify(inner, key);
  const input = toJson(object(inner.args ?? {}, `${key}.args`), `${key}.args`);
  return note(
    { type: "tool-call", id, name, input },
    {
      rest: leftover(part, key),
      inner: leftover(inner, "args", ...taken),
      snake: key !== "functionCall",
      absent: inner.args == null,
    },
  );
}

function readResult(part: Fields, key: string): ToolResultPart {
  const inner = object(part[key], key);
  const { id, name, taken } = identify(inner, key);
  const response = object(inner.response ?? { output: "" }, `${key}.response`);
  const isError = Boolean(response.error);
  const text = Object.keys(response).length === 1 && response[isError ? "error" : "output"];
  const json = typeof text !== "string";
  const output = json ? toJson(response, `${key}.response`) : text;
  const result: ToolResultPart = { type: "tool-result", id, name, output };
  if (isError) result.isError = true;
  const attachments = each(inner.parts ?? [], `${key}.parts`, readMedia);
  if (attachments.length > 0) {
    result.attachments = attachments;
    taken.push("parts");
  }
  return note(result, {
    rest: leftover(part, key),
    inner: leftover(inner, "response", ...taken) ?? (result.attachments && {}),
    snake: key !== "functionResponse",
    absent: inner.response == null,
    json,
  });
}

function readMedia(part: Fields): MediaPart | OpaquePart {
  const inline = find(part, "inlineData");
  const key = inline ?? find(part, "fileData");
  if (!key) return opaque(part);
  const inner = object(part[key], key);
  const snake = key.includes("_");
  const field = inline ? "data" : spell("fileUri", snake);
  const type = inner[spell("mimeType", snake)];
  if (typeof inner[field] !== "string") return opaque(part);
  const media: MediaPart = { type: "media", mediaType: typeof type === "string" ? type : ANY_FILE };
  media[inline ? "data" : "url"] = inner[field];
  return note(media, { rest: leftover(part, key), inner: leftover(inner, field) ?? {}, snake });
}

function write(message: Message, isOwn: boolean): unknown[] {
  const { rest, absent } = notesOf(message);
  const parts = writeBlocks(message.parts, writePart) as Fields[];
  const firstCall = isOwn ? undefined : parts.find((part) => find(part, "functionCall"));
  if (firstCall && !firstCall.thought_signature) firstCall.thoughtSignature ??= STAND_IN_SIGNATURE;
  const role = !absent && { role: message.role === "assistant" ? "model" : "user" };
  return [{ ...role, ...rest, parts }];
}

function writePart(part: Part): unknown {
  const { rest, inner, snake, absent } = notesOf(part);
  switch (part.type) {
    case "text":
      return { text: part.text, ...rest };
    case "reasoning": {
      const signed = part.signature !== undefined && { thoughtSignature: part.signature };
      return { text: part.text, thought: true, ...rest, ...signed };
    }
    case "media": {
      const { data, url, mediaType } = part;
      const fields = inner ?? (mediaType.endsWith("*") ? {} : { mimeType: mediaType });
      return data === undefined
        ? { [spell("fileData", snake)]: { ...fields, [spell("fileUri", snake)]: url }, ...rest }
        : { [spell("inlineData", snake)]: { ...fields, data }, ...rest };
    }
    case "tool-call": {
      const { id, name, input } = part;
      const args = !(absent && input === "{}") && { args: inputObject(input) };
      return {
        [spell("functionCall", snake)]: { ...inner, ...(id && { id }), name, ...args },
        ...rest,
      };
    }
    case "tool-result": {
      const { id, name = "tool", output, attachments = [] } = part;
      const fields: Fields = { ...inner, ...(id && { id }), name };
      if (!absent || output !== "") fields.response = writeResponse(part);
      if (attachments.length > 0) fields.parts = writeBlocks(attachments, writePart);
      return { [spell("functionResponse", snake)]: fields, ...rest };
    }
    case "opaque":
      return part.format === NAME ? part.value : undefined;
    default:
      return undefined;
  }
}

/** A response must be an object, and only its `error` key says that the call failed. */
function writeResponse(part: ToolResultPart): Fields {
  const { output, isError = false } = part;
  const value = notesOf(part).json ? fromJson(output) : undefined;
  if (isFields(value) && Boolean(value.error) === isError) return value;
  return isError ? { error: output } : { output };
}

/** Gemini's `Content`, for the Gemini API and Vertex AI. */
export const gemini = /* @__PURE__ */ defineFormat<GeminiContent, GeminiWritten>({
  name: NAME,
  family: "gemini",
  results: "together-after-message",
  system: "apart",
  // Only Gemini 3 takes media inside a response.
  mediaInResults: false,
  idsOptional: true,
  resultsInOrder: true,
  request: LAYOUTS.gemini,
  read,
  write,
  accepts: (part) =>
    part.type === "media" && (part.data === undefined || !part.mediaType.endsWith("*")),
  check(pairing, messages) {
    const isMisplaced = ({ parts }: Message, index: number): boolean =>
      parts.some(({ type }) => type === "tool-call") &&
      !["user", "tool"].includes(messages[index - 1]?.role ?? "");
    const detail = "A turn with a function call must follow a user turn or function responses.";
    return [
      ...pairing,
      ...emptyMessages(messages, ({ parts }) => parts.length === 0),
      ...flag(messages, "call-without-user", detail, isMisplaced),
    ];
  },
});
