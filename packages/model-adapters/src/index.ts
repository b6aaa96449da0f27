export { anthropicModel, type AnthropicOptions } from "./adapters/anthropic.js";
export { openaiChatModel, type OpenAIChatOptions } from "./adapters/chat.js";
export { openaiResponsesModel } from "./adapters/responses.js";
export { familyOf, knownWindow } from "./catalog.js";
export { defineModel, type AdapterEvent, type Send } from "./define-model.js";
export { classifyError, isStaleThinkingError } from "./errors/classify.js";
export {
  ModelConfigError,
  ModelError,
  type Classification,
  type ErrorKind,
} from "./errors/model-error.js";
export { generate, toSummarizer, type Summarizer } from "./generate.js";
export { readInputTokens } from "./input-tokens.js";
export { modelFromId, type ModelFromIdOptions } from "./model-from-id.js";
export type {
  Model,
  ModelEvent,
  ModelRequest,
  Reply,
  StopReason,
  ToolSchema,
  Usage,
} from "./model.js";
export type { ModelOptions } from "./settings.js";
export type { HttpModelOptions } from "./transport/endpoint.js";
