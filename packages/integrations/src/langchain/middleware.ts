import { AIMessage, type BaseMessage, type UsageMetadata } from "@langchain/core/messages";
import { isLangChainTool } from "@langchain/core/tools";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { Command, ReducedValue, StateSchema } from "@langchain/langgraph";
import type { CompactorState } from "@windrow/compaction";
import { createMiddleware, type AgentMiddleware } from "langchain";
import * as z from "zod";
import { checkOptions, summarizerOf, type SharedOptions } from "../core/options.js";
import { createPlaces, type Place } from "../core/places.js";
import { recallToolIn } from "../core/recall.js";
import { startStep } from "../core/step.js";
import { langchain } from "./format.js";
import { idOf, patched, resolved, summarizeWith, type Model } from "./model.js";

export type CompactionMiddlewareOptions = SharedOptions<BaseMessage, Model>;

// The channel's name is a stored format. Its underscore keeps it out of the agent's input and output,
// and its reducer lets another middleware call the model twice in one step.
const stateSchema = new StateSchema({
  _windrow: new ReducedValue(z.any().optional(), { reducer: (_, next: unknown) => next }),
});

function definitionOf(tool: unknown): unknown {
  if (!isLangChainTool(tool)) return tool;
  const { name, description, schema } = tool;
  return { name, description, parameters: toJsonSchema(schema) };
}

/**
 * For `createAgent`: keeps each request within `maxTokens`, and retries an overflow. The agent's
 * `messages` stay whole, and the compactor's state goes in the checkpoint beside them.
 */
export function compactionMiddleware(options: CompactionMiddlewareOptions): AgentMiddleware {
  checkOptions(options);
  const places = createPlaces({ memorySize: options.memorySize });

  return createMiddleware({
    name: "WindrowCompaction",
    stateSchema,
    async wrapModelCall(request, handler) {
      const { messages: history, runtime } = request;
      const model = await resolved(request.model);
      const tools = request.tools.map(definitionOf);
      // Memory serves an agent with no checkpointer, and a step that failed before its checkpoint.
      const memory = places.recognise(history.map((message) => langchain.read(message)));
      const checkpoint = request.state._windrow as CompactorState | undefined;
      let [state, hasCompacted] = [checkpoint, false];
      const place: Place = {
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
        modelId: idOf(model),
        system: request.systemMessage.content,
        tools,
        recallTool: recallToolIn(tools),
        summarize: summarizerOf(options.summarize, (other) => summarizeWith(other ?? model)),
        signal: runtime.signal,
      });

      const response = await step.send(async ({ messages, requestPatch }) =>
        handler({
          ...request,
          messages,
          ...(requestPatch && { model: patched(model, requestPatch) }),
        }),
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
