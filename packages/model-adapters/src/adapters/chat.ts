import { openaiChat } from "@windrow/messages";
import { createModel } from "../create-model.js";
import { OPENAI_URL, providerAt } from "../hosts.js";
import { merge } from "../json.js";
import type { Model } from "../model.js";
import { resolveSettings } from "../settings.js";
import { bearer, resolveEndpoint, type HttpModelOptions } from "../transport/endpoint.js";
import { post } from "../transport/http.js";
import { fitChat } from "./chat-dialects.js";
import { assembleChat } from "./chat-reply.js";
import { historyWriter, writeBody } from "./history.js";
import { openaiOutput } from "./output.js";

export interface OpenAIChatOptions extends HttpModelOptions {
  /** Whose rules and windows apply, named as in `modelFromId`. Default: told from `baseUrl`. */
  provider?: string | undefined;
}

const API = { baseUrl: OPENAI_URL, path: "/chat/completions", headers: bearer };

/** A model behind OpenAI's Chat Completions API, or any server that speaks it. */
export function openaiChatModel(id: string, options: OpenAIChatOptions = {}): Model {
  const endpoint = resolveEndpoint(API, options);
  const provider = options.provider ?? providerAt(new URL(endpoint.url));
  const settings = resolveSettings(id, options, provider);
  const writeHistory = historyWriter(openaiChat, fitChat(provider, id));
  // OpenAI's reasoning models refuse the old name, and many other servers ignore the new one.
  const isOpenAI = provider ? provider.startsWith("openai") : /^(?:gpt-\d|o\d)/.test(id);
  const outputField = isOpenAI ? "max_completion_tokens" : "max_tokens";

  return createModel(settings, {
    start(request) {
      const { tools = [], toolChoice, signal } = request;
      const format = openaiOutput(request, id);
      const fields = {
        model: id,
        stream: true,
        // Mistral reports usage unasked, and refuses fields that it does not know.
        ...(provider !== "mistral" && { stream_options: { include_usage: true } }),
        [outputField]: request.maxOutputTokens ?? settings.maxOutputTokens,
        response_format: format && { type: "json_schema", json_schema: format },
        ...(tools.length > 0 && {
          tools: tools.map(({ name, description, inputSchema }) => ({
            type: "function",
            function: { name, description, parameters: inputSchema },
          })),
          tool_choice: toolChoice,
        }),
      };
      return post(endpoint, {
        headers: endpoint.headers,
        body: writeBody(merge(fields, options.body), "messages", writeHistory(request)),
        assemble: assembleChat,
        idleTimeoutMs: settings.idleTimeoutMs,
        signal,
      });
    },
  });
}
