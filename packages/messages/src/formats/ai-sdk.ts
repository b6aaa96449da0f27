import { joinBlocks, loneText, readContent, splitBlocks, textOf, writeBlocks } from "../content.js";
import type { ContentPart, Layout } from "../content.js";
import { defineFormat } from "../define-format.js";
import { boolean, each, fromJson, inputObject, isBlank, isFields } from "../fields.js";
import { object, oneOf, string, toJson, type Fields } from "../fields.js";
import type { Message, Part, ReasoningPart, Role, ToolResultPart } from "../message.js";
import { leftover, notebook } from "../native.js";
import { LAYOUTS } from "../request.js";
import { isMediaType, readMedia, writeMedia } from "./ai-sdk-media.js";
import type { AiSdkMessage, AiSdkWritten } from "./types.js";

const NAME = "ai-sdk";

const { note, notesOf, opaque } = notebook<{
  list: boolean;
  layout: Layout;
  /** The type of a result's output, or of a call's input where that is not an object. */
  kind: string;
}>(NAME);

const ROLES: Record<string, Role> = {
  system: "system",
  user: "user",
  assistant: "assistant",
  tool: "tool",
};

/** Where each provider keeps its signature in `providerOptions`. */
const SIGNATURES = [
  { provider: "anthropic", key: "signature", issuer: "anthropic" },
  { provider: "anthropic", key: "redactedData", issuer: "anthropic" },
  { provider: "bedrock", key: "signature", issuer: "anthropic" },
  { provider: "bedrock", key: "redactedData", issuer: "anthropic" },
  { provider: "amazonBedrock", key: "signature", issuer: "anthropic" },
  { provider: "amazonBedrock", key: "redactedData", issuer: "anthropic" },
  { provider: "openai", key: "reasoningEncryptedContent", issuer: "openai" },
  { provider: "azure", key: "reasoningEncryptedContent", issuer: "openai" },
  { provider: "google", key: "thoughtSignature", issuer: "gemini" },
  { provider: "vertex", key: "thoughtSignature", issuer: "gemini" },
] as const;

function read(wire: Fields): Message {
  const role = oneOf(wire.role, "role", ROLES);
  const parts =
    role === "tool"
      ? each(wire.content, "content", readAnswer)
      : readContent(wire.content, "content", role === "assistant" ? readAssistantPart : readBlock);
  const notes = { rest: leftover(wire, "role", "content"), list: Array.isArray(wire.content) };
  return note({ role, parts }, notes);
}

function readBlock(block: Fields): ContentPart {
  const type = string(block.type, "type");
  if (type !== "text") return isMediaType(type) ? readMedia(block, type) : opaque(block);
  const text = string(block.text, "text");
  return note({ type, text }, { rest: leftover(block, "type", "text") });
}

function readAssistantPart(block: Fields): Part {
  switch (block.type) {
    case "reasoning":
      return readReasoning(block);
    case "tool-call": {
      const { input: value, providerExecuted } = block;
      const id = string(block.toolCallId, "toolCallId");
      const name = string(block.toolName, "toolName");
      const input = typeof value === "string" ? value : toJson(value, "input");
      return note(
        {
          type: "tool-call",
          id,
          name,
          input,
          ...(providerExecuted === true && { providerExecuted }),
        },
        {
          rest: leftover(block, "type", "toolCallId", "toolName", "input"),
          kind: isFields(value) ? undefined : typeof value,
        },
      );
    }
    case "tool-result":
      // The provider ran this tool, and takes its result back only unchanged.
      return {
        type: "opaque",
        format: NAME,
        value: block,
        callId: string(block.toolCallId, "toolCallId"),
      };
    case "tool-approval-request": {
      const id = string(block.approvalId, "approvalId");
      const callId = string(block.toolCallId, "toolCallId");
      const rest = leftover(block, "type", "approvalId", "toolCallId");
      return note({ type: "approval", id, callId }, { rest });
    }
    default:
      return readBlock(block);
  }
}

function readReasoning(block: Fields): ReasoningPart {
  const part: ReasoningPart = { type: "reasoning", text: string(block.text, "text") };
  const options = isFields(block.providerOptions) ? block.providerOptions : {};
  for (const { provider, key, issuer } of SIGNATURES) {
    const signature = isFields(options[provider]) && options[provider][key];
    if (typeof signature !== "string") continue;
    Object.assign(part, { signature, issuer }, key === "redactedData" && { redacted: true });
    break;
  }
  return note(part, { rest: leftover(block, "type", "text") ?? {} });
}

function readAnswer(block: Fields): Part {
  if (block.type === "tool-approval-response") {
    const id = string(block.approvalId, "approvalId");
    const rest = leftover(block, "type", "approvalId", "approved");
    return note({ type: "approval", id, approved: boolean(block.approved, "approved") }, { rest });
  }
  if (block.type !== "tool-result") return opaque(block);
  const id = string(block.toolCallId, "toolCallId");
  const name = string(block.toolName, "toolName");
  const output = object(block.output, "output");
  const kind = string(output.type, "output.type");
  const field = kind === "execution-denied" ? "reason" : "value";
  const result: ToolResultPart = { type: "tool-result", id, name, output: "" };
  let layout: Layout | undefined;
  if (kind === "content") {
    const joined = joinBlocks(each(output.value, "output.value", readBlock));
    Object.assign(result, joined.body);
    layout = joined.layout;
  } else if (kind.endsWith("text")) result.output = string(output.value, "output.value");
  else if (field === "reason") result.output = string(output.reason ?? "", "output.reason");
  else result.output = toJson(output.value, "output.value");
  if (isErrorKind(kind)) result.isError = true;
  const rest = leftover(block, "type", "toolCallId", "toolName", "output");
  const inner =
    result.output === "" && !layout ? leftover(output, "type") : leftover(output, "type", field);
  return note(result, { rest, inner, kind, layout });
}

function isErrorKind(kind: string): boolean {
  return kind.startsWith("error-") || kind === "execution-denied";
}

function write(message: Message): unknown[] {
  const { role, parts } = message;
  const { rest, list } = notesOf(message);
  const text = list ? undefined : role === "system" ? textOf(parts) : loneText(parts, NAME);
  return [{ role, content: text ?? writeBlocks(parts, writePart), ...rest }];
}

function writePart(part: Part): unknown {
  const { rest, kind } = notesOf(part);
  switch (part.type) {
    case "text":
      return { type: "text", text: part.text, ...rest };
    case "media":
      return writeMedia(part, false);
    case "reasoning":
      return { type: "reasoning", text: part.text, ...(rest ?? signatureOptions(part)) };
    case "tool-call": {
      const { id: toolCallId, name: toolName, input: text, providerExecuted } = part;
      const call: Fields = { type: "tool-call", toolCallId, toolName, ...rest };
      if (providerExecuted) call.providerExecuted = true;
      if (kind === undefined) call.input = inputObject(text);
      else if (kind === "string") call.input = text;
      else if (text !== "") call.input = jsonOrText(text);
      return call;
    }
    case "tool-result": {
      const { id: toolCallId, name: toolName = "tool" } = part;
      return { type: "tool-result", toolCallId, toolName, output: writeOutput(part), ...rest };
    }
    case "approval": {
      const { id: approvalId, callId: toolCallId, approved } = part;
      return approved === undefined
        ? { type: "tool-approval-request", approvalId, toolCallId, ...rest }
        : { type: "tool-approval-response", approvalId, approved, ...rest };
    }
    case "opaque":
      return part.format === NAME ? part.value : undefined;
    default:
      return undefined;
  }
}

function jsonOrText(text: string): unknown {
  const value = fromJson(text);
  return value === undefined ? text : value;
}

function signatureOptions({ issuer, signature, redacted }: ReasoningPart): Fields {
  if (issuer !== "anthropic" || !signature) return {};
  return {
    providerOptions: { anthropic: { [redacted ? "redactedData" : "signature"]: signature } },
  };
}

function writeOutput(part: ToolResultPart): Fields {
  const { output, isError = false, attachments = [] } = part;
  const { kind = "text", inner, layout } = notesOf(part);
  if (!isError && (layout || attachments.length > 0)) {
    const value = writeBlocks(splitBlocks(part, layout), (block) =>
      block.type === "media" ? writeMedia(block, true) : writePart(block),
    );
    if (value.length > 0 || layout?.length === 0) return { type: "content", ...inner, value };
  }
  if (kind !== "content" && !kind.endsWith("text") && isErrorKind(kind) === isError) {
    if (output === "") return { type: kind, ...inner };
    if (kind === "execution-denied") return { type: kind, ...inner, reason: output };
    const value = fromJson(output);
    if (value !== undefined) return { type: kind, ...inner, value };
  }
  return { type: isError ? "error-text" : "text", ...inner, value: output };
}

/** The AI SDK's `ModelMessage`. */
export const aiSdk = /* @__PURE__ */ defineFormat<AiSdkMessage, AiSdkWritten>({
  name: NAME,
  results: "after-turn",
  system: "leading",
  mediaInResults: true,
  request: LAYOUTS["ai-sdk"],
  read,
  write,
  accepts(part) {
    if (part.type === "media") return true;
    if (part.type === "reasoning") {
      return part.signature ? part.issuer === "anthropic" : !part.issuer && !isBlank(part.text);
    }
    // Another API's approvals mean nothing here.
    return part.type === "approval" && !part.native && (part.approved ?? part.callId) !== undefined;
  },
});
