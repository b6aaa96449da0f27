import { openaiResponses } from "@windrow/messages";
import { createModel } from "../create-model.js";
import { OPENAI_URL, providerAt } from "../hosts.js";
import { merge } from "../json.js";
import type { Model } from "../model.js";
import { resolveSettings } from "../settings.js";
import { bearer, resolveEndpoint, type HttpModelOptions } from "../transport/endpoint.js";
import { post } from "../transport/http.js";
import { historyWriter, writeBody } from "./history.js";
import { openaiOutput } from "./output.js";
import { assembleResponse } from "./responses-reply.js";

const API = { baseUrl: OPENAI_URL, path: "/responses", headers: bearer };
/** These refuse to be asked for encrypted reasoning. */
const WITHOUT_REASONING = /^(?:ft:)?(?:gpt-[34]|chatgpt)|-chat\b/;
const MIN_OUTPUT_TOKENS = 16;

/** A model behind OpenAI's Responses API. Nothing is stored there: reasoning comes back encrypted. */
export function openaiResponsesModel(id: string, options: HttpModelOptions = {}): Model {
  const endpoint = resolveEndpoint(API, options);
  const settings = resolveSettings(id, options, providerAt(new URL(endpoint.url)));
  const writeHistory = historyWriter(openaiResponses);
  const include = WITHOUT_REASONING.test(id) ? undefined : ["reasoning.encrypted_content"];

  return createModel(settings, {
    start(request) {
      const {
        tools = [],
        toolChoice,
        maxOutputTokens = settings.maxOutputTokens,
        signal,
      } = request;
      const format = openaiOutput(request, id);
      const fields = {
        model: id,
        stream: true,
        store: false,
        include,
        max_output_tokens: Math.max(maxOutputTokens, MIN_OUTPUT_TOKENS),
        text: format && { format: { type: "json_schema", ...format } },
        ...(tools.length > 0 && {
          // Strict mode is this API's default, and would make optional properties required.
          tools: tools.map(({ name, description, inputSchema }) => ({
            type: "function",
            name,
            description,
            parameters: inputSchema,
            strict: false,
          })),
          tool_choice: toolChoice,
        }),
      };
      return post(endpoint, {
        headers: endpoint.headers,
        body: writeBody(merge(fields, options.body), "input", writeHistory(request)),
        assemble: assembleResponse,
        idleTimeoutMs: settings.idleTimeoutMs,
        signal,
      });
    },
  });
}
