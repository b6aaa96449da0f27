import { AIMessage, type BaseMessage, type UsageMetadata } from "@langchain/core/messages";
import { isLangChainTool, type StructuredToolInterface } from "@langchain/core/tools";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { Command, ReducedValue, StateSchema } from "@langchain/langgraph";
import type { CompactorState } from "@windrow/compaction";
import { familyOf } from "@windrow/model-adapters";
import { createMiddleware, type AgentMiddleware } from "langchain";
import * as z from "zod";
import type { Fields } from "../core/fields.js";
import { checkOptions, type SharedOptions, type StorageOptions } from "../core/options.js";
import { createPlaces, type Place } from "../core/places.js";
import { reportHeldByServer } from "../core/report.js";
import { startStep } from "../core/step.js";
import { langchain } from "./format.js";
import {
  createSummarizers,
  findHeldField,
  modelName,
  patched,
  replyLimit,
  resolved,
  thinkingSetting,
  type Model,
} from "./model.js";

export type CompactionMiddlewareOptions = SharedOptions<BaseMessage, Model>;

// The channel's name is a stored format. Its underscore keeps it out of the agent's input and output,
// and its reducer lets another middleware call the model twice in one step.
const stateSchema = new StateSchema({
  _windrow: new ReducedValue(z.any().optional(), { reducer: (_, next: unknown) => next }),
});

function defineTool(tool: unknown, isClaude: boolean): unknown {
  if (!isLangChainTool(tool)) return tool;
  const { name, description, schema, extras } = tool as StructuredToolInterface;
  const input = { [isClaude ? "input_schema" : "parameters"]: toJsonSchema(schema) };
  return { name, description, ...input, defer_loading: extras?.defer_loading };
}

/** Claude may take a prompt that fills the window, and stop at once. */
function fullWindow(response: unknown): unknown {
  if (!AIMessage.isInstance(response) || response.text || response.tool_calls?.length)
    return undefined;
  const { stop_reason: reason } = {
    ...response.additional_kwargs,
    ...response.response_metadata,
  } as Fields;
  return reason === "model_context_window_exceeded" && { body: reason };
}

/** The other integrations take these, so the compactor is never shown them and cannot warn. */
function storageWarnings(options: CompactionMiddlewareOptions & StorageOptions<unknown>): string[] {
  const { key, load, save } = options;
  return Object.entries({ key, load, save })
    .filter(([, value]) => value !== undefined)
    .map(([name]) => `options.${name} was ignored. LangChain's checkpointer keeps the state.`);
}

/**
 * For `createAgent`: keeps each request within `maxTokens`, and retries an overflow. The agent's
 * `messages` stay whole, and the compactor's state goes in the checkpoint beside them.
 */
export function compactionMiddleware(options: CompactionMiddlewareOptions): AgentMiddleware {
  checkOptions(options);
  const warnings = storageWarnings(options);
  const places = createPlaces({ memorySize: options.memorySize });

  return createMiddleware({
    name: "WindrowCompaction",
    stateSchema,
    async wrapModelCall(request, handler) {
      const { messages: history, runtime } = request;
      const model = await resolved(request.model);
      const field = findHeldField(model, request.modelSettings);
      if (field) {
        await reportHeldByServer(options, history, { field, format: langchain });
        return handler(request);
      }
      const modelId = modelName(model);
      const tools = request.tools.map((tool) =>
        defineTool(tool, familyOf(modelId ?? "") === "anthropic"),
      );
      // Memory serves an agent with no checkpointer, and a step that failed before its checkpoint.
      const memory = places.recognise(history.map((message) => langchain.read(message)));
      const checkpoint = request.state._windrow as CompactorState | undefined;
      let [state, hasCompacted] = [checkpoint, false];
      const place: Place = {
        ...memory,
        key: runtime.configurable?.thread_id,
        state: memory.isCurrent ? memory.state : (checkpoint ?? memory.state),
        save(next, edit) {
          [state, hasCompacted] = [next, edit.isNew];
          memory.save(next, edit);
        },
      };
      const step = startStep(options, place, {
        history,
        format: langchain,
        modelId,
        replyLimit: replyLimit(model),
        system: request.systemMessage.content,
        tools,
        thinking: thinkingSetting(model),
        summarizers: createSummarizers(model, request),
        signal: runtime.signal,
        warnings,
      });

      const response = await step.send(
        async ({ messages, requestPatch }) =>
          handler({
            ...request,
            messages,
            ...(requestPatch && { model: patched(model, requestPatch) }),
          }),
        fullWindow,
      );
      if (AIMessage.isInstance(response)) {
        await step.finish((response.usage_metadata as UsageMetadata | undefined)?.input_tokens);
        return new Command({ update: { _windrow: state } });
      }
      // A structured response. LangChain drops any command beside it, so it goes in the command.
      if (!hasCompacted) return response;
      return new Command({ update: { ...(response as object), _windrow: state } });
    },
  });
}
