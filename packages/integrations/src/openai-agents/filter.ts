import { RunContext } from "@openai/agents";
import type {
  AgentInputItem,
  CallModelInputFilter,
  CallModelInputFilterArgs,
  Model,
} from "@openai/agents";
import { heldByServer } from "@windrow/messages";
import { fieldsOf } from "../core/fields.js";
import { takeUsage } from "../core/late-usage.js";
import { checkOptions, type SharedOptions, type StorageOptions } from "../core/options.js";
import { createPlaces } from "../core/places.js";
import { createAnswerer, findRecallTool } from "../core/recall.js";
import { answersHeldCalls, reportHeldByServer } from "../core/report.js";
import { startStep } from "../core/step.js";
import { agentItems } from "./format.js";
import { createSummarizers, modelName, type RunningAgent, type Toolkit } from "./model.js";
import { detach } from "./session.js";
import { watchUsage } from "./usage.js";

export type CompactionFilterOptions<Context = unknown> = SharedOptions<
  AgentInputItem,
  Model | string
> &
  StorageOptions<CallModelInputFilterArgs<Context>>;

async function listTools(agent: RunningAgent, context: unknown): Promise<Toolkit> {
  const runContext = new RunContext(context);
  return {
    tools: await agent.getAllTools(runContext),
    handoffs: await agent.getEnabledHandoffs(runContext),
  };
}

function defineTools({ tools, handoffs }: Toolkit): unknown[] {
  return [
    ...tools.map((tool) => {
      const { name, description, parameters, providerData, deferLoading } = fieldsOf(tool);
      return {
        name,
        description,
        parameters,
        providerData,
        defer_loading: deferLoading || undefined,
      };
    }),
    ...handoffs.map((handoff) => ({
      name: handoff.toolName,
      description: handoff.toolDescription,
      parameters: handoff.inputJsonSchema,
    })),
  ];
}

/** A filter is not shown the run's options. */
function findHeldField(agent: RunningAgent, input: AgentInputItem[]): string | undefined {
  if (answersHeldCalls(input, agentItems)) return "previousResponseId or conversationId";
  return heldByServer(agent.modelSettings.providerData ?? {});
}

/** A `callModelInputFilter` that keeps each request within `maxTokens`. */
export function compactionFilter<Context = unknown>(
  options: CompactionFilterOptions<Context>,
): CallModelInputFilter {
  checkOptions(options);
  const places = createPlaces(options);
  const withAnswers = createAnswerer(agentItems, options.memorySize);

  return async (args) => {
    const { modelData, agent, context } = args;
    const field = findHeldField(agent, modelData.input);
    if (field) {
      await reportHeldByServer(options, modelData.input, { field, format: agentItems });
      return modelData;
    }

    watchUsage(agent);
    const toolkit = await listTools(agent, context);
    const tools = defineTools(toolkit);
    const { items, restore } = detach(modelData.input);
    const history = withAnswers(items, findRecallTool(tools));
    const place = await places.find(args as CallModelInputFilterArgs<Context>, () =>
      history.map((item) => agentItems.read(item)),
    );
    const step = startStep(options, place, {
      history,
      format: agentItems,
      modelId: modelName(agent),
      system: modelData.instructions,
      tools,
      replyLimit: agent.modelSettings.maxTokens,
      summarizers: createSummarizers(agent, modelData.instructions, toolkit),
      lastInputTokens: takeUsage(history, agentItems),
    });
    const { messages } = await step.prepare();
    return { ...modelData, input: restore(messages) };
  };
}
