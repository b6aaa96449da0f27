import { anthropic } from "@windrow/messages";
import { createModel } from "../create-model.js";
import { ANTHROPIC_URL, providerAt } from "../hosts.js";
import { merge } from "../json.js";
import type { Model } from "../model.js";
import { resolveSettings } from "../settings.js";
import { resolveEndpoint, type Api, type HttpModelOptions } from "../transport/endpoint.js";
import { post } from "../transport/http.js";
import { assembleAnthropic } from "./anthropic-reply.js";
import { historyWriter, toJson, writeBody, type Step } from "./history.js";
import { anthropicOutput } from "./output.js";
import { staleThinking } from "./stale-thinking.js";

export interface AnthropicOptions extends HttpModelOptions {
  /** How long the prompt cache lives. Default `5m`. With `false`, the history's own marks are sent. */
  cache?: "5m" | "1h" | false | undefined;
}

type Block = Record<string, unknown>;

interface WireMessage {
  role: string;
  content: string | Block[];
}

const API: Api = {
  baseUrl: ANTHROPIC_URL,
  path: "/v1/messages",
  headers: (apiKey) => ({
    "anthropic-version": "2026-10-21",
    ...(apiKey && { "x-api-key": apiKey }),
  }),
};
const TOOL_CHOICES = { auto: "auto", none: "none", required: "any" };

/** A model behind Anthropic's Messages API. */
export function anthropicModel(id: string, options: AnthropicOptions = {}): Model {
  const endpoint = resolveEndpoint(API, options);
  const settings = resolveSettings(id, options, providerAt(new URL(endpoint.url)));
  const { cache = "5m", body: extra = {} } = options;
  const mark = cache && { type: "ephemeral", ...(cache === "1h" && { ttl: cache }) };
  const writeHistory = historyWriter<WireMessage>(anthropic, (wire) =>
    mark ? wire.map((message) => ({ ...message, content: unmarked(message.content) })) : wire,
  );
  const stale = staleThinking({ model: id, thinking: extra.thinking });

  return createModel(settings, {
    amend: stale.amend,
    start(given) {
      const request = stale.fit(given);
      const { tools = [], toolChoice, requestPatch: patch, signal } = request;
      const steps = writeHistory(request);
      const system = steps[0]?.fields.system as WireMessage["content"] | undefined;
      const schemas = tools.map(({ name, description, inputSchema }) => ({
        name,
        description,
        input_schema: inputSchema,
      }));
      const fields = {
        model: id,
        stream: true,
        max_tokens: request.maxOutputTokens ?? settings.maxOutputTokens,
        ...(tools.length > 0 && {
          tools: mark ? markLast(schemas, mark) : schemas,
          tool_choice: toolChoice && { type: TOOL_CHOICES[toolChoice] },
        }),
        output_config: anthropicOutput(request),
        system: system && mark ? markLast(unmarked(system), mark) : system,
      };
      // The step before the last ends where the previous request did, however many blocks came since.
      const sent = mark
        ? steps.map((step, index) => (index < steps.length - 2 ? step : markStep(step, mark)))
        : steps;
      return post(endpoint, {
        headers: patch ? addHeaders(endpoint.headers, patch.headers) : endpoint.headers,
        body: writeBody(merge(merge(fields, extra), patch?.body), "messages", sent),
        assemble: assembleAnthropic,
        idleTimeoutMs: settings.idleTimeoutMs,
        signal,
      });
    },
  });
}

/** Always as blocks, so that a message reads the same before and after it carries the mark. */
function unmarked(content: WireMessage["content"]): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return content.map(({ cache_control, ...block }) => block);
}

function markLast(blocks: Block[], cache_control: Block): Block[] {
  // Thinking takes no mark.
  const last = blocks.findLastIndex(
    ({ type }) => type !== "thinking" && type !== "redacted_thinking",
  );
  return last < 0 ? blocks : blocks.with(last, { ...blocks[last], cache_control });
}

function markStep(step: Step<WireMessage>, mark: Block): { json: string } {
  const last = step.wire.at(-1);
  if (!last) return step;
  const marked = { ...last, content: markLast(last.content as Block[], mark) };
  return { json: toJson(step.wire.with(-1, marked)).slice(1, -1) };
}

function addHeaders(
  headers: Record<string, string>,
  more: Record<string, string>,
): Record<string, string> {
  const betas = [headers, more].flatMap((set) => set["anthropic-beta"]?.split(/, */) ?? []);
  return {
    ...headers,
    ...more,
    ...(betas.length > 0 && { "anthropic-beta": [...new Set(betas)].join(",") }),
  };
}
