import type { RequestPatch } from "@windrow/messages";
import { openaiOutput } from "../adapters/output.js";
import { staleThinking } from "../adapters/stale-thinking.js";
import { createModel, type Attempt } from "../create-model.js";
import { toModelError } from "../errors/describe.js";
import { ModelConfigError, ModelError } from "../errors/model-error.js";
import { isRecord, merge } from "../json.js";
import type { Model, ModelRequest } from "../model.js";
import { resolveSettings, type ModelOptions } from "../settings.js";
import { retryAdvice } from "../transport/retry.js";
import { startWatchdog } from "../transport/watchdog.js";
import { writePrompt } from "./prompt.js";
import { assembleParts, type StreamPart } from "./reply.js";

/** What the bridge uses of a `LanguageModelV2`, `V3` or `V4`, so that it needs no import of the SDK. */
export interface AiSdkModel {
  readonly specificationVersion: "v2" | "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<{ stream: ReadableStream<unknown> }>;
}

export interface AiSdkOptions extends ModelOptions {
  /** The AI SDK's own settings for each call, such as `temperature`, `headers` and `providerOptions`. */
  settings?: Record<string, unknown> | undefined;
}

/** The thinking setting that the SDK's Anthropic provider makes of the call's settings. */
function thinkingIn({ providerOptions, reasoning }: Record<string, unknown> = {}): unknown {
  const own = isRecord(providerOptions) && providerOptions.anthropic;
  if (isRecord(own) && own.thinking) return own.thinking;
  if (!reasoning || reasoning === "provider-default") return undefined;
  return reasoning === "none" ? { type: "disabled" } : { type: "adaptive", display: "summarized" };
}

/** The patch, as the SDK's Anthropic provider spells it. It adds the header itself. */
function optionsFor(patch: RequestPatch | undefined): Record<string, unknown> | undefined {
  if (!isRecord(patch?.body.thinking)) return undefined;
  const { block_binding, ...own } = patch.body.thinking;
  const thinking = { ...own, blockBinding: { prefixMismatchBehavior: "drop_block" } };
  return { providerOptions: { anthropic: { thinking } } };
}

/** A `Model` from any language model of AI SDK 5, 6 or 7. */
export function fromAiSdk(model: AiSdkModel, options: AiSdkOptions = {}): Model {
  if (!/^v[234]$/.test(model?.specificationVersion)) {
    throw new ModelConfigError(
      "invalid_option",
      'fromAiSdk takes a language model of AI SDK 5, 6 or 7, such as openai("gpt-6.2-sol"), and not its id',
    );
  }
  const settings = resolveSettings(model.modelId, options, model.provider.split(".")[0]);
  const origin = { name: `${model.provider} (${model.modelId})`, secrets: [] };
  const isClaude = settings.family === "anthropic";
  // Bedrock's provider and version 2 of Anthropic's have no option for the patch.
  const canPatch = model.provider.includes("anthropic") && model.specificationVersion !== "v2";
  const stale = isClaude
    ? staleThinking({ model: settings.id, thinking: thinkingIn(options.settings), canPatch })
    : undefined;

  function callOptions(given: ModelRequest): Record<string, unknown> {
    const request = stale?.fit(given) ?? given;
    const { tools = [], toolChoice = "auto" } = request;
    const format = openaiOutput(request, settings.id);
    return {
      ...merge(options.settings ?? {}, stale && optionsFor(request.requestPatch)),
      prompt: writePrompt(request, model.specificationVersion, isClaude),
      maxOutputTokens: request.maxOutputTokens ?? settings.maxOutputTokens,
      ...(format && { responseFormat: { type: "json", name: format.name, schema: format.schema } }),
      ...(tools.length > 0 && {
        tools: tools.map(({ name, description, inputSchema }) => ({
          type: "function",
          name,
          description,
          inputSchema,
        })),
        toolChoice: { type: toolChoice },
      }),
    };
  }

  function start(request: ModelRequest): Attempt {
    const call = callOptions(request);
    const watchdog = startWatchdog(origin.name, settings.idleTimeoutMs, request.signal);
    const add = assembleParts(model.provider);
    let reader: ReadableStreamDefaultReader<unknown> | undefined;
    let isFinished = false;

    async function read(): Promise<StreamPart | undefined> {
      try {
        reader ??= (
          await watchdog.wait(model.doStream({ ...call, abortSignal: watchdog.signal } as never))
        ).stream.getReader();
        return (await watchdog.wait(reader.read())).value as StreamPart | undefined;
      } catch (error) {
        if (ModelError.isInstance(error)) throw error;
        const headers = isRecord(error) && (error.responseHeaders as HeadersInit | undefined);
        throw toModelError(error, origin, headers ? retryAdvice(new Headers(headers)) : {});
      }
    }

    return {
      async next() {
        for (let part = await read(); part; part = await read()) {
          if (part.type === "error") throw toModelError(part.error, origin);
          const output = add(part);
          if (!output) continue;
          isFinished = !Array.isArray(output);
          return output;
        }
        throw new ModelError(`${origin.name} ended its stream before the reply was complete`, {
          kind: "network",
        });
      },
      close() {
        reader?.cancel().catch(() => undefined);
        watchdog.release(isFinished);
      },
    };
  }

  return createModel(settings, { start, amend: stale?.amend });
}
