import { AIMessage, isBaseMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { FormatError, type Message, type Part, type Role } from "@windrow/messages";
import { bodyOf, mediaOf, withBlock } from "../core/blocks.js";
import { fieldsOf, textOf, type Fields } from "../core/fields.js";

/** By a message's type or, for a `ChatMessage`, its role. Any other is the user's. */
const ROLES = new Map<unknown, Role>([
  ["system", "system"],
  ["developer", "system"],
  ["ai", "assistant"],
  ["assistant", "assistant"],
]);

/** Blocks that repeat what `tool_calls` holds. */
const CALL_BLOCKS = new Set<unknown>([
  "tool_use",
  "input_json_delta",
  "tool_call",
  "tool_call_chunk",
  "functionCall",
]);

/** The format of a part that is no block of the message's content. */
export const RAW_ITEM = "openai-responses";

export const isCallBlock = (block: Fields): boolean => CALL_BLOCKS.has(block.type);

export function blocksIn({ content }: BaseMessage): Fields[] {
  if (typeof content === "string") return content === "" ? [] : [{ type: "text", text: content }];
  return content.map((block) =>
    typeof block === "string" ? { type: "text", text: block } : block,
  );
}

function readMedia(block: Fields, kind: string): Part {
  const { image_url: image, source } = block;
  const inner = fieldsOf(source ?? image);
  const stated = textOf(block.mimeType ?? block.mime_type ?? inner.media_type);
  const mediaType = stated ?? (/^(?:image|audio|video)$/.test(kind) ? kind : "application") + "/*";
  return mediaOf(block.data ?? block.url ?? inner.data ?? inner.url ?? image, mediaType, block);
}

function readReasoning(block: Fields, provider: unknown): Part | undefined {
  const inner = block.type === "non_standard" ? fieldsOf(block.value) : block;
  // Bedrock nests the same two fields.
  const said = fieldsOf(inner.reasoningText ?? inner);
  if (!/^(?:(?:redacted_)?thinking|reasoning(?:_content)?)$/.test(String(inner.type))) return;
  const text = textOf(said.thinking ?? said.reasoning ?? said.text) ?? "";
  const hidden = textOf(inner.data ?? inner.redactedContent);
  const signature = hidden ?? textOf(said.signature);
  const issuer = /google/.test(String(provider)) ? "gemini" : "anthropic";
  const signed = signature ? ({ signature, issuer } as const) : {};
  return withBlock(
    { type: "reasoning", text, ...signed, ...(hidden && { redacted: true }) },
    block,
  );
}

function readBlock(block: Fields, provider: unknown): Part {
  const { type, text } = block;
  if (typeof text === "string" && /^(?:(?:in|out)put_)?text$/.test(String(type))) {
    return withBlock({ type: "text", text }, block);
  }
  const [, kind] =
    /^(?:input_)?(image|audio|video|file|document|media)(?:_url)?$/.exec(String(type)) ?? [];
  // A document may be plain text, which is best counted as it is.
  const isText = block.source_type === "text" || fieldsOf(block.source).type === "text";
  if (kind && !isText) return readMedia(block, kind);
  return readReasoning(block, provider) ?? { type: "opaque", format: "langchain", value: block };
}

/** Reasoning that OpenAI and DeepSeek keep beside the content. It is counted, and never edited. */
function reasoningBeside({ additional_kwargs: extra }: BaseMessage): Part[] {
  const text = textOf(extra.reasoning_content) ?? "";
  const signature = textOf(fieldsOf(extra.reasoning).encrypted_content);
  if (signature) return [{ type: "reasoning", text, signature, issuer: "openai" }];
  return text ? [{ type: "reasoning", text }] : [];
}

/** OpenAI's own compaction, which LangChain keeps only among the reply's raw items. */
function compactionBeside({ response_metadata: metadata }: BaseMessage): Part[] {
  const { output } = fieldsOf(metadata);
  return (Array.isArray(output) ? output.map(fieldsOf) : [])
    .filter(({ type }) => type === "compaction")
    .map((value) => ({ type: "opaque", format: RAW_ITEM, value }));
}

/** Where no call could be parsed, OpenAI is sent the raw ones, and wants their results. */
function callsOf(message: BaseMessage): Part[] {
  const parsed = AIMessage.isInstance(message) ? (message.tool_calls ?? []) : [];
  if (parsed.length > 0) {
    return parsed.map(({ id = "", name, args }) => {
      return { type: "tool-call", id, name, input: JSON.stringify(args ?? {}) };
    });
  }
  return (message.additional_kwargs.tool_calls ?? []).map(({ id, function: call }) => {
    return { type: "tool-call", id, name: call.name, input: call.arguments };
  });
}

export function read(message: BaseMessage): Message {
  if (!isBaseMessage(message)) {
    throw new FormatError("Not a LangChain message. Convert it with coerceMessageLikeToMessage.");
  }
  const provider = fieldsOf(message.response_metadata).model_provider;
  const role = ROLES.get("role" in message ? message.role : message.type) ?? "user";
  const parts = blocksIn(message)
    .filter((block) => role !== "assistant" || !isCallBlock(block))
    .map((block) => readBlock(block, provider));
  if (ToolMessage.isInstance(message)) {
    const { tool_call_id: id, name, status } = message;
    const details = { ...(name && { name }), ...(status === "error" && { isError: true }) };
    return { role: "tool", parts: [{ type: "tool-result", id, ...details, ...bodyOf(parts) }] };
  }
  return {
    role,
    parts: [
      ...compactionBeside(message),
      ...reasoningBeside(message),
      ...parts,
      ...callsOf(message),
    ],
  };
}
