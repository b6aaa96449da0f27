import { heldByServer } from "@windrow/messages";
import type { LanguageModel, LanguageModelMiddleware } from "ai";
import { checkOptions, type SharedOptions, type StorageOptions } from "../core/options.js";
import { createPlaces } from "../core/places.js";
import { createAnswerer, findRecallTool } from "../core/recall.js";
import { reportHeldByServer } from "../core/report.js";
import { startStep, type Step } from "../core/step.js";
import { middlewareSummarizers, withMessages } from "./model.js";
import { prompt, type Call, type CallOptions, type PromptMessage } from "./prompt.js";
import { noteCall } from "./recall-tool.js";
import { peek, type StreamPart } from "./stream.js";

export type CompactionMiddlewareOptions = SharedOptions<PromptMessage, LanguageModel> &
  StorageOptions<CallOptions>;

/** The option by which a provider holds the history, so that the prompt is only what is new. */
function findHeldField({ providerOptions = {} }: CallOptions): string | undefined {
  return Object.values(providerOptions)
    .map((given = {}) => (given.previousResponseId ? "previousResponseId" : heldByServer(given)))
    .find(Boolean);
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
  const withAnswers = createAnswerer(prompt, options.memorySize);

  /** Gives nothing for a call that must go on as it is. */
  async function stepFor(call: Call): Promise<Step<PromptMessage> | undefined> {
    const { params, model } = call;
    const field = findHeldField(params);
    if (field) {
      await reportHeldByServer(options, params.prompt, { field, format: prompt });
      return undefined;
    }
    const { tools = [], responseFormat } = params;
    const history = withAnswers(params.prompt, findRecallTool(tools));
    const place = await places.find(params, () => history.map((message) => prompt.read(message)));
    return startStep(options, place, {
      history,
      format: prompt,
      modelId: model.modelId,
      tools: responseFormat?.type === "json" ? [...tools, responseFormat] : tools,
      thinking: params.providerOptions?.anthropic?.thinking,
      replyLimit: params.maxOutputTokens,
      summarizers: middlewareSummarizers(call),
      signal: params.abortSignal,
    });
  }

  return {
    // Version 6 of the SDK asks for this value, and version 7 takes any.
    specificationVersion: "v3",
    async wrapGenerate(call) {
      const step = await stepFor(call);
      if (!step) return call.doGenerate();
      const result = await step.send(
        (outgoing) => call.model.doGenerate(withMessages(call.params, outgoing)),
        ({ content, finishReason }) => content.length === 0 && fullWindow(finishReason),
      );
      await step.finish(result.usage.inputTokens.total);
      for (const part of result.content) if (part.type === "tool-call") noteCall(part, call.params);
      return result;
    },
    async wrapStream(call) {
      const step = await stepFor(call);
      if (!step) return call.doStream();
      let previous: ReadableStream | undefined;
      const { first, stream, ...result } = await step.send(
        async (outgoing) => {
          previous?.cancel().catch(() => undefined);
          const response = await call.model.doStream(withMessages(call.params, outgoing));
          const peeked = await peek(response.stream);
          previous = peeked.stream;
          return { ...response, ...peeked };
        },
        ({ first }) => failureAt(first),
      );
      const watch = new TransformStream<StreamPart, StreamPart>({
        async transform(part, controller) {
          if (part.type === "tool-call") noteCall(part, call.params);
          if (part.type === "finish") await step.finish(part.usage.inputTokens.total);
          controller.enqueue(part);
        },
      });
      return { ...result, stream: stream.pipeThrough(watch) };
    },
  };
}
