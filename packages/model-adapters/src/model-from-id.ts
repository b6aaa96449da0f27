import { anthropicModel } from "./adapters/anthropic.js";
import { openaiChatModel } from "./adapters/chat.js";
import { openaiResponsesModel } from "./adapters/responses.js";
import { refusesToolsInChat, withResponsesForTools } from "./adapters/tools-by-responses.js";
import { ModelConfigError } from "./errors/model-error.js";
import { HOSTS, type Host } from "./hosts.js";
import type { Model } from "./model.js";
import { parseBaseUrl, type HttpModelOptions } from "./transport/endpoint.js";

export interface ModelFromIdOptions extends HttpModelOptions {
  /** Where keys are looked up. In Node, pass `process.env`. */
  env?: Record<string, string | undefined> | undefined;
}

const ALIASES = new Map([
  ["gemini", "google"],
  ["llama.cpp", "llamacpp"],
  ["x-ai", "xai"],
]);

/** This machine, a private network, or a bare name such as a container's. */
const LOCAL_HOST =
  /^(?:(?:127\.\d+|10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01])|0\.0)\.\d+\.\d+|\[::1\]|[\w-]+|.+\.(?:localhost|local|internal))$/;

/** The model named by `provider/id`, such as `anthropic/claude-sonnet-5-6` or `ollama/qwen3:8b`. */
export function modelFromId(
  name: string,
  { env = {}, ...options }: ModelFromIdOptions = {},
): Model {
  const [, typed = "", id = ""] = /^([^/]+)\/(.+)$/.exec(name.trim()) ?? [];
  const provider = ALIASES.get(typed.toLowerCase()) ?? typed.toLowerCase();
  const host = HOSTS.get(provider);
  if (!host) {
    const fault = typed
      ? `There is no provider ${JSON.stringify(typed)}`
      : `${JSON.stringify(name)} names no provider and model`;
    throw new ModelConfigError(
      "unknown_provider",
      `${fault}. Write provider/id, with one of: ${[...HOSTS.keys()].join(", ")}`,
    );
  }
  const baseUrl = options.baseUrl ?? host.baseUrl;
  const apiKey = options.apiKey ?? findKey(provider, host, baseUrl, env);
  const settled = { ...options, baseUrl, apiKey };
  if (provider === "anthropic") return anthropicModel(id, settled);
  // A server that stands in for OpenAI is far likelier to speak chat than Responses.
  const isResponses =
    provider === "openai-responses" || (provider === "openai" && !options.baseUrl);
  if (isResponses) return openaiResponsesModel(id, settled);
  const chat = openaiChatModel(id, { ...settled, provider });
  return provider === "openai" && refusesToolsInChat(id) && !options.body?.reasoning_effort
    ? withResponsesForTools(chat, openaiResponsesModel(id, settled))
    : chat;
}

function findKey(
  provider: string,
  { keys, selfHosted }: Host,
  baseUrl: string,
  env: Record<string, string | undefined>,
): string | undefined {
  const key = keys.map((variable) => env[variable]?.trim()).find(Boolean);
  if (key || selfHosted || LOCAL_HOST.test(parseBaseUrl(baseUrl).hostname)) return key;
  throw new ModelConfigError(
    "missing_key",
    `There is no API key for ${provider}. Set ${keys.join(" or ")}`,
  );
}
