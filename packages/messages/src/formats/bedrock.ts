import { writeBytes } from "../bytes.js";
import { joinBlocks, splitBlocks, writeBlocks } from "../content.js";
import { defineFormat, emptyMessages, flag } from "../define-format.js";
import { each, fail, fromJson, inputObject, isBlank, isFields } from "../fields.js";
import { object, oneOf, string, toJson, type Fields } from "../fields.js";
import { isCommonMedia } from "../media.js";
import type { Message, Part, Role, ToolCallPart, ToolResultPart } from "../message.js";
import { leftover } from "../native.js";
import { LAYOUTS } from "../request.js";
import { DOCUMENT_FORMATS, isCachePoint, NAME, note, notesOf } from "./bedrock-content.js";
import { opaque, readBlock, readData, writeBlock } from "./bedrock-content.js";
import type { BedrockMessage, BedrockWritten } from "./types.js";

const ROLES: Record<string, Role> = { user: "user", assistant: "assistant", system: "system" };

function read(wire: Fields): Message {
  const role = oneOf(wire.role, "role", ROLES);
  const parts = each(wire.content, "content", (block) => readPart(block, role));
  // A cache point beside results does not make their message the user's.
  const isAnswer = (part: Part): boolean => part.type === "tool-result";
  const answers = parts.some(isAnswer) && parts.every((p) => isAnswer(p) || isCachePoint(p));
  return note(
    { role: answers ? "tool" : role, parts },
    { rest: leftover(wire, "role", "content") },
  );
}

function readPart(block: Fields, role: Role): Part {
  if (block.toolUse != null) {
    return role === "assistant" ? readCall(block) : fail("toolUse", "needs the role assistant");
  }
  if (block.toolResult != null) {
    const inner = object(block.toolResult, "toolResult");
    const id = string(inner.toolUseId, "toolResult.toolUseId");
    // Inside a reply, it is the result of a tool that Bedrock ran, and must not change.
    return role === "assistant" ? opaque(block, id) : readResult(block, inner, id);
  }
  return block.reasoningContent == null ? readBlock(block) : readReasoning(block);
}

function readCall(block: Fields): ToolCallPart {
  const inner = object(block.toolUse, "toolUse");
  const call: ToolCallPart = {
    type: "tool-call",
    id: string(inner.toolUseId, "toolUse.toolUseId"),
    name: string(inner.name, "toolUse.name"),
    input: toJson(inner.input ?? {}, "toolUse.input"),
    ...(inner.type === "server_tool_use" && { providerExecuted: true }),
  };
  return note(call, {
    kind: isFields(inner.input ?? {}) ? undefined : "json",
    rest: leftover(block, "toolUse"),
    inner: leftover(inner, "toolUseId", "name", "input"),
  });
}

function readResult(block: Fields, inner: Fields, id: string): ToolResultPart {
  const { body, layout } = joinBlocks(each(inner.content, "toolResult.content", readBlock));
  return note(
    { type: "tool-result", id, ...body, ...(inner.status === "error" && { isError: true }) },
    { layout, rest: leftover(block, "toolResult"), inner: leftover(inner, "toolUseId", "content") },
  );
}

/** Of the models on Bedrock, Claude's are the ones that sign their reasoning. */
function readReasoning(block: Fields): Part {
  const { reasoningText, redactedContent } = object(block.reasoningContent, "reasoningContent");
  const rest = leftover(block, "reasoningContent") ?? {};
  if (redactedContent != null) {
    const { data, form } = readData(redactedContent, "reasoningContent.redactedContent");
    return note(
      { type: "reasoning", text: "", signature: data, issuer: "anthropic", redacted: true },
      { rest, form },
    );
  }
  const inner = object(reasoningText, "reasoningContent.reasoningText");
  const { text, signature } = inner;
  return note(
    {
      type: "reasoning",
      text: string(text, "reasoningContent.reasoningText.text"),
      ...(typeof signature === "string" && { signature, issuer: "anthropic" }),
    },
    { rest, inner: leftover(inner, "text", "signature") },
  );
}

function write(message: Message): unknown[] {
  const role = message.role === "tool" ? "user" : message.role;
  return [{ role, ...notesOf(message).rest, content: writeBlocks(message.parts, writePart) }];
}

function writePart(part: Part): unknown {
  const { kind, form, layout, rest, inner } = notesOf(part);
  switch (part.type) {
    case "tool-call": {
      const input = (kind && fromJson(part.input)) ?? inputObject(part.input);
      return { toolUse: { ...inner, toolUseId: part.id, name: part.name, input }, ...rest };
    }
    case "tool-result": {
      const content = writeBlocks(splitBlocks(part, layout), writeBlock);
      const result: Fields = { ...inner, toolUseId: part.id, content };
      if (part.isError) result.status = "error";
      else if (result.status === "error") result.status = "success";
      return { toolResult: result, ...rest };
    }
    case "reasoning": {
      const { text, signature, redacted } = part;
      const reasoningContent = redacted
        ? { redactedContent: writeBytes(signature ?? "", rest ? form : "Uint8Array") }
        : { reasoningText: { ...inner, text, ...(signature !== undefined && { signature }) } };
      return { reasoningContent, ...rest };
    }
    default:
      return writeBlock(part);
  }
}

const isBlankText = (part: Part): boolean => part.type === "text" && isBlank(part.text);
const hasBlankText = ({ parts }: Message): boolean => parts.some(isBlankText);

/** Amazon Bedrock's Converse API. It serves many makers' models, so it has no `family`. */
export const bedrock = /* @__PURE__ */ defineFormat<BedrockMessage, BedrockWritten>({
  name: NAME,
  results: "together-after-message",
  system: "apart",
  mediaInResults: true,
  alternates: true,
  uniqueIds: true,
  request: LAYOUTS.bedrock,
  read,
  write,
  accepts(part, role) {
    // Redacted thinking is sent as bytes, so it has to be base64.
    if (part.type === "reasoning") {
      const pattern = part.redacted ? /^[a-z\d+/]{2,}={0,2}$/i : /./;
      return part.issuer === "anthropic" && pattern.test(part.signature ?? "");
    }
    if (part.type !== "media" || role !== "user" || part.data === undefined) return false;
    return isCommonMedia(part) || DOCUMENT_FORMATS.has(part.mediaType);
  },
  check: (pairing, messages) => [
    ...pairing,
    ...emptyMessages(messages, ({ parts }) => parts.length === 0),
    ...flag(messages, "blank-text", "A text is empty or only white space.", hasBlankText),
  ],
  mend: (messages) =>
    messages.map((wire) => {
      const message = read(wire);
      if (!hasBlankText(message)) return wire;
      const parts = message.parts.filter((part) => !isBlankText(part));
      return write({ ...message, parts })[0] as BedrockMessage;
    }),
});
