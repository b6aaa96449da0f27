export { defineFormat, type FormatDefinition } from "./define-format.js";
export { FormatError } from "./errors.js";
export type { Format, Problem, RequestLayout, ResultPlacement } from "./format.js";
export { aiSdk } from "./formats/ai-sdk.js";
export { anthropic } from "./formats/anthropic.js";
export { bedrock } from "./formats/bedrock.js";
export { gemini } from "./formats/gemini.js";
export { ollama } from "./formats/ollama.js";
export { openaiChat } from "./formats/openai-chat.js";
export { openaiResponses } from "./formats/openai-responses.js";
export type {
  AiSdkMessage,
  AiSdkWritten,
  AnthropicMessage,
  AnthropicWritten,
  BedrockMessage,
  BedrockWritten,
  GeminiContent,
  GeminiWritten,
  OllamaMessage,
  OllamaWritten,
  OpenAIChatMessage,
  OpenAIChatWritten,
  OpenAIResponsesItem,
  OpenAIResponsesWritten,
} from "./formats/types.js";
export { windrow } from "./formats/windrow.js";
export { groupStarts } from "./groups.js";
export type {
  ApprovalPart,
  Family,
  MediaPart,
  Message,
  Native,
  OpaquePart,
  Part,
  ReasoningPart,
  Role,
  TextPart,
  ToolCallPart,
  ToolPart,
  ToolResultPart,
} from "./message.js";
export { imageDetail, messageRules, type MessageRules } from "./message-rules.js";
export { checkPairing } from "./pairing.js";
export { repairSequence } from "./repair.js";
export { heldByServer, writeRequest } from "./request.js";
export { detachEdits } from "./stored-items.js";
export {
  bindsThinking,
  DROP_STALE_THINKING,
  fitThinking,
  isBoundToPrefix,
  needsAllThinking,
  type RequestPatch,
  type ThinkingSettings,
} from "./thinking.js";
