import type { CompactResult } from "@windrow/compaction";
import type { LanguageModel, LanguageModelMiddleware } from "ai";
import { fieldsOf } from "../core/fields.js";
import { checkOptions, summarizerOf } from "../core/options.js";
import type { SharedOptions, StorageOptions } from "../core/options.js";
import { createPlaces } from "../core/places.js";
import { recallToolIn } from "../core/recall.js";
import { startStep, type Step } from "../core/step.js";
import { mayBindThinking } from "../core/thinking.js";
import { DROP_STALE, summarizeWith } from "./model.js";
import { prompt, type Call, type CallOptions, type PromptMessage } from "./prompt.js";
import { peek, type StreamPart } from "./stream.js";

export type CompactionMiddlewareOptions = SharedOptions<PromptMessage, LanguageModel> &
  StorageOptions<CallOptions>;

/** OpenAI holds the history, and the prompt is only what is new. */
function isContinuation({ providerOptions }: CallOptions): boolean {
  return [providerOptions?.openai, providerOptions?.azure].some(
    (options) => options?.previousResponseId ?? options?.conversation,
  );
}

function paramsFor({ params, model }: Call, prepared: CompactResult<PromptMessage>): CallOptions {
  const compacted = { ...params, prompt: prepared.messages };
  if (!prepared.requestPatch || !mayBindThinking(model.modelId)) return compacted;
  const { anthropic, ...others } = params.providerOptions ?? {};
  const thinking = { ...fieldsOf(anthropic?.thinking), ...DROP_STALE };
  return { ...compacted, providerOptions: { ...others, anthropic: { ...anthropic, thinking } } };
}

/** Claude may take a prompt that fills the window, and stop at once. */
function fullWindow({ raw }: { raw: string | undefined }): unknown {
  return raw === "model_context_window_exceeded" && { body: raw };
}

function failureAt(first: StreamPart | undefined): unknown {
  if (first?.type === "finish") return fullWindow(first.finishReason);
  return first?.type === "error" && first.error;
}

/** For `wrapLanguageModel`: keeps each request within `maxTokens`, and retries an overflow. */
export function compactionMiddleware(
  options: CompactionMiddlewareOptions,
): LanguageModelMiddleware {
  checkOptions(options);
  const places = createPlaces(options);

  async function stepFor({ params, model }: Call): Promise<Step<PromptMessage>> {
    const { prompt: history, tools = [], responseFormat } = params;
    const place = await places.find(params, () => history.map((message) => prompt.read(message)));
    return startStep(options, place, {
      history,
      format: prompt,
      modelId: model.modelId,
      tools: responseFormat?.type === "json" ? [...tools, responseFormat] : tools,
      recallTool: recallToolIn(tools),
      summarize: summarizerOf(options.summarize, (other) =>
        other ? summarizeWith(other) : summarizeWith(model, params),
      ),
      signal: params.abortSignal,
    });
  }

  return {
    // Version 6 of the SDK asks for this value, and version 7 takes any.
    specificationVersion: "v3",
    async wrapGenerate(call) {
      if (isContinuation(call.params)) return call.doGenerate();
      const step = await stepFor(call);
      const result = await step.send(
        (prepared) => call.model.doGenerate(paramsFor(call, prepared)),
        ({ content, finishReason }) => content.length === 0 && fullWindow(finishReason),
      );
      await step.finish(result.usage.inputTokens.total);
      return result;
    },
    async wrapStream(call) {
      if (isContinuation(call.params)) return call.doStream();
      const step = await stepFor(call);
      let previous: ReadableStream | undefined;
      const { first, stream, ...result } = await step.send(
        async (prepared) => {
          previous?.cancel().catch(() => undefined);
          const response = await call.model.doStream(paramsFor(call, prepared));
          const peeked = await peek(response.stream);
          previous = peeked.stream;
          return { ...response, ...peeked };
        },
        ({ first }) => failureAt(first),
      );
      const reportUsage = new TransformStream<StreamPart, StreamPart>({
        async transform(part, controller) {
          if (part.type === "finish") await step.finish(part.usage.inputTokens.total);
          controller.enqueue(part);
        },
      });
      return { ...result, stream: stream.pipeThrough(reportUsage) };
    },
  };
}
