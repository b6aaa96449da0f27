import type { Format } from "../format.js";
import {
  aiSdk,
  anthropic,
  bedrock,
  gemini,
  ollama,
  openaiChat,
  openaiResponses,
  windrow,
} from "../index.js";
import {
  fieldsOf,
  isFields,
  listFields,
  stringOf,
  type Conversation,
  type Fields,
} from "./reading.js";

export const APIS = {
  "openai-chat": openaiChat,
  "openai-responses": openaiResponses,
  anthropic,
  gemini,
  "ai-sdk": aiSdk,
  bedrock,
  ollama,
  windrow,
};
export type Api = keyof typeof APIS;

/** The fields in which a request, or a saved chat, keeps its messages. */
export const MESSAGE_LISTS = ["messages", "input", "contents", "history", "prompt"];

/** Part types that only one API has. */
const PART_TYPES: [Api, RegExp][] = [
  ["anthropic", /^(tool_use|tool_result|(redacted_)?thinking|document|\w+_tool_(use|result))$/],
  ["ai-sdk", /^(tool-call|tool-result|tool-approval-\w+|reasoning)$/],
  ["openai-responses", /^(input_(text|image|file)|output_text)$/],
  ["openai-chat", /^image_url$/],
];

const ROLES = /^(?:system|developer|user|assistant|tool|function)$/;
const WINDROW_PARTS = /^(?:text|tool|tool-call|tool-result|reasoning|media|approval|opaque)$/;
const BEDROCK_FIELDS = ["text", "toolUse", "toolResult", "image", "document", "reasoningContent"];
const GEMINI_FIELDS = /^(?:text|function_?(?:call|response)|(?:inline|file)_?data)$/i;

/** The API whose shapes most of the messages have, or none if these are no API's messages. */
export function detectApi(messages: Fields[], body: Fields): Api | undefined {
  const votes = new Map<Api, number>();
  for (const api of messages.map(apiOfMessage)) if (api) votes.set(api, (votes.get(api) ?? 0) + 1);
  // Most of Ollama's messages are also OpenAI's. The others can be read in no other way.
  if (votes.has("ollama") && !messages.some(hasTextArguments)) return "ollama";
  votes.delete("ollama");
  const [winner] = [...votes].sort((a, b) => b[1] - a[1]);
  if (winner) return messages.some(hasForeignParts) ? undefined : winner[0];

  const plain = messages.filter(
    ({ role, content }) => ROLES.test(stringOf(role)) && content != null,
  );
  if (plain.length * 2 < messages.length || messages.some(hasForeignCalls)) return undefined;
  return apiOfBody(body) ?? apiOfHints(messages) ?? "openai-chat";
}

/** Many libraries keep `parts`, each in a spelling of its own. */
function hasForeignParts({ parts }: Fields): boolean {
  return listFields(parts).some(({ type }) => type && !WINDROW_PARTS.test(stringOf(type)));
}

/** Calls in a spelling that no API has. To read such a file as plain text would lose them all. */
function hasForeignCalls(message: Fields): boolean {
  const { content, toolCalls, toolCallId } = message;
  const isCall = ({ type }: Fields): boolean => /tool|function/i.test(stringOf(type));
  return (
    Boolean(toolCallId) || listFields(toolCalls).length > 0 || listFields(content).some(isCall)
  );
}

function apiOfMessage(message: Fields): Api | undefined {
  const { role, type, parts, content } = message;
  if (Array.isArray(parts)) {
    const all = listFields(parts);
    if (all.some((part) => part.type)) return ROLES.test(stringOf(role)) ? "windrow" : undefined;
    const isGemini = all.flatMap(Object.keys).some((field) => GEMINI_FIELDS.test(field));
    return isGemini || role === "model" ? "gemini" : undefined;
  }
  if (isOllama(message)) return "ollama";
  if (message.tool_calls || message.tool_call_id || message.function_call) return "openai-chat";
  if (role === undefined) {
    const isItem = /^(reasoning|item_reference|\w+_call(_output)?)$/.test(stringOf(type));
    return isItem ? "openai-responses" : undefined;
  }
  for (const part of listFields(content)) {
    const api = PART_TYPES.find(([, types]) => types.test(stringOf(part.type)))?.[0];
    if (api) return api;
    if (!part.type && BEDROCK_FIELDS.some((field) => field in part)) return "bedrock";
    if (part.type === "image") return part.source ? "anthropic" : "ai-sdk";
    if (part.type === "file") return part.file ? "openai-chat" : "ai-sdk";
  }
  return undefined;
}

function isOllama(message: Fields): boolean {
  const { role, content, thinking, images, tool_name, tool_call_id, tool_calls } = message;
  if (!role || Array.isArray(content)) return false;
  return (
    listFields(tool_calls).some((call) => isFields(fieldsOf(call.function).arguments)) ||
    (Array.isArray(images) && typeof images[0] === "string") ||
    Boolean(stringOf(thinking)) ||
    Boolean(tool_name && !tool_call_id)
  );
}

function hasTextArguments({ tool_calls }: Fields): boolean {
  return listFields(tool_calls).some((call) => stringOf(fieldsOf(call.function).arguments));
}

function apiOfBody(body: Fields): Api | undefined {
  const tool = fieldsOf(Array.isArray(body.tools) ? body.tools[0] : undefined);
  if (Array.isArray(body.input)) return "openai-responses";
  if (Array.isArray(body.prompt) || body.instructions || body.maxOutputTokens) return "ai-sdk";
  if (fieldsOf(body.options).num_ctx || "keep_alive" in body || "think" in body) return "ollama";
  if (tool.function) return "openai-chat";
  return body.system || body.anthropic_version || tool.input_schema ? "anthropic" : undefined;
}

/** Signs that are too weak to outvote anything: gateways pass them to other APIs too. */
function apiOfHints(messages: Fields[]): Api | undefined {
  const parts = messages.flatMap(({ content }) => [content].flat().map(fieldsOf));
  if ([...messages, ...parts].some((fields) => fields.providerOptions)) return "ai-sdk";
  if (messages.some(({ role }) => role === "system")) return undefined;
  if (parts.some((part) => part.cache_control)) return "anthropic";
  return undefined;
}

/** Messages that are already an API's own, bare or in a request `body`. */
export function readApi(api: Api, messages: unknown[], body: Fields | undefined): Conversation {
  const format = APIS[api] as Format<unknown>;
  if (!body) return { format, messages };
  // Google's JavaScript SDK keeps under `config` what its REST API has at the top.
  const fields = { ...fieldsOf(body.config), ...body };
  const system =
    fields.system ?? fields.instructions ?? fields.systemInstruction ?? fields.system_instruction;
  const tools = toolsOf(fields.tools ?? fields.functions ?? fieldsOf(fields.toolConfig).tools);
  return { format, messages, body, ...(system != null && { system }), ...(tools && { tools }) };
}

function toolsOf(tools: unknown): unknown[] | undefined {
  if (tools == null || Array.isArray(tools)) return tools ?? undefined;
  // The AI SDK keys its tools by name.
  return Object.entries(fieldsOf(tools)).map(([name, tool]) => ({ name, ...fieldsOf(tool) }));
}
