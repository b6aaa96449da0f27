// Compiled, never run. The official SDKs take a compaction's result, and there is no cast in this file.
import type Anthropic from "@anthropic-ai/sdk";
import {
  ConverseCommand,
  type ConverseRequest,
  type Message,
} from "@aws-sdk/client-bedrock-runtime";
import type { Content, GoogleGenAI } from "@google/genai";
import {
  anthropic,
  bedrock,
  fitThinking,
  gemini,
  ollama,
  openaiChat,
  openaiResponses,
} from "@windrow/messages";
import type { Ollama, Message as OllamaMessage } from "ollama";
import type OpenAI from "openai";
import { compact, createCompactor } from "./index.js";

const [model, maxTokens] = ["any", 1000];

export async function claude(
  client: Anthropic,
  history: Anthropic.MessageParam[],
): Promise<unknown> {
  const result = await compact(history, { format: anthropic, maxTokens, model });
  const { messages, requestPatch } = fitThinking(anthropic, result, { model });
  return client.messages.create(
    { model, max_tokens: 1, messages, ...requestPatch?.body },
    { headers: requestPatch?.headers },
  );
}

export async function claudeBeta(
  client: Anthropic,
  history: Anthropic.Beta.BetaMessageParam[],
): Promise<unknown> {
  const { messages } = await createCompactor({ format: anthropic, maxTokens }).prepare(history);
  return client.beta.messages.create({ model, max_tokens: 1, messages });
}

export async function chat(
  client: OpenAI,
  history: OpenAI.ChatCompletionMessageParam[],
): Promise<unknown> {
  const { messages } = await compact(history, { format: openaiChat, maxTokens });
  return client.chat.completions.create({ model, messages });
}

export async function responses(
  client: OpenAI,
  history: OpenAI.Responses.ResponseInput,
): Promise<unknown> {
  const { messages } = await compact(history, { format: openaiResponses, maxTokens });
  return client.responses.create({ model, input: messages });
}

export async function google(client: GoogleGenAI, history: Content[]): Promise<unknown> {
  const { messages } = await compact(history, { format: gemini, maxTokens });
  return client.models.generateContent({ model, contents: messages });
}

export async function converse(
  { system, toolConfig }: ConverseRequest,
  history: Message[],
): Promise<unknown> {
  const { messages } = await compact(history, {
    format: bedrock,
    maxTokens,
    system,
    tools: toolConfig,
  });
  return new ConverseCommand({ modelId: model, system, toolConfig, messages });
}

export async function local(client: Ollama, history: OllamaMessage[]): Promise<unknown> {
  const { messages } = await compact(history, { format: ollama, maxTokens });
  return client.chat({ model, messages });
}

export async function wrongApi(history: Content[]): Promise<Anthropic.MessageParam[]> {
  // @ts-expect-error: the result has the type of the history, and is no `any`.
  return (await compact(history, { format: gemini, maxTokens })).messages;
}
