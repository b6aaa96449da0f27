// Compiled, never run, by sdk-types.test.ts. There is no cast in this file.
import type Anthropic from "@anthropic-ai/sdk";
import type { Message as ConverseMessage } from "@aws-sdk/client-bedrock-runtime";
import type { Content } from "@google/genai";
import type { ModelMessage } from "ai";
import type { Message as OllamaChatMessage } from "ollama";
import type OpenAI from "openai";
import {
  aiSdk,
  anthropic,
  bedrock,
  gemini,
  ollama,
  openaiChat,
  openaiResponses,
} from "../index.js";
import {
  fitThinking,
  repairSequence,
  windrow,
  writeRequest,
  type Format,
  type Message,
} from "../index.js";

/** The shape of `compact`: the caller's own messages, and those that the format wrote. */
declare function mixed<Wire, Written, M extends Wire>(
  format: Format<Wire, Written>,
  messages: M[],
): (M | Written)[];
declare function some<T>(): T[];

type Chat = OpenAI.ChatCompletionMessageParam;
export const chat: Chat[] = mixed(openaiChat, some<Chat | OpenAI.ChatCompletionMessage>());
export const chatRepaired: Chat[] = repairSequence(openaiChat, chat).messages;

type Item = OpenAI.Responses.ResponseInputItem;
export const items: Item[] = mixed(openaiResponses, some<Item>());
export const itemsRepaired: Item[] = repairSequence(openaiResponses, items).messages;
openaiResponses.check(some<OpenAI.Responses.ResponseOutputItem>());

export const claude: Anthropic.MessageParam[] = mixed(anthropic, some<Anthropic.MessageParam>());
export const beta: Anthropic.Beta.BetaMessageParam[] = mixed(
  anthropic,
  some<Anthropic.Beta.BetaMessageParam>(),
);
export const claudeRepaired: Anthropic.MessageParam[] = repairSequence(anthropic, claude).messages;
anthropic.check(some<Anthropic.Message | Anthropic.Beta.BetaMessage>());

export const contents: Content[] = mixed(gemini, some<Content>());
export const contentsRepaired: Content[] = repairSequence(gemini, contents).messages;

export const model: ModelMessage[] = mixed(aiSdk, some<ModelMessage>());
export const modelRepaired: ModelMessage[] = repairSequence(aiSdk, model).messages;

export const converse: ConverseMessage[] = mixed(bedrock, some<ConverseMessage>());
export const converseRepaired: ConverseMessage[] = repairSequence(bedrock, converse).messages;

export const local: OllamaChatMessage[] = mixed(ollama, some<OllamaChatMessage>());

export const fitted: Anthropic.MessageParam[] = fitThinking(
  anthropic,
  { messages: claude },
  {},
).messages;

export const own: Message[] = repairSequence(windrow, some<Message>()).messages;

const literals = [{ role: "user", content: "Hello", name: "a" }];
for (const format of [openaiChat, openaiResponses, anthropic, aiSdk]) {
  format.check(literals);
  format.read({ role: "user", content: "Hello", unknown_field: 1 });
  writeRequest(format, own);
}
gemini.read({ role: "user", parts: [{ text: "Hello" }], unknown_field: 1 });
export const all: Format<unknown>[] = [
  openaiChat,
  openaiResponses,
  anthropic,
  gemini,
  aiSdk,
  windrow,
];

// @ts-expect-error: a message has a role.
openaiChat.read({ content: "Hello" });
// @ts-expect-error: what one format writes is not another API's message.
export const wrongApi: Anthropic.MessageParam[] = openaiChat.write(own);
// @ts-expect-error: the same, for Gemini.
export const wrongGemini: ModelMessage[] = gemini.write(own);
// @ts-expect-error: the same, for Responses.
export const wrongItems: Item[] = anthropic.write(own);
// @ts-expect-error: Gemini's SDK type is really loaded, and is no `any`.
export const wrongContents: Content[] = [{ parts: "Hello" }];
// @ts-expect-error: what Anthropic's format writes is not Bedrock's message.
export const wrongConverse: ConverseMessage[] = anthropic.write(own);
