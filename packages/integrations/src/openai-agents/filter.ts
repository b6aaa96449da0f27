import { Agent, RunContext, Runner } from "@openai/agents";
import type {
  AgentInputItem,
  CallModelInputFilter,
  CallModelInputFilterArgs,
  Model,
} from "@openai/agents";
import { InvalidInputError, type Summarize } from "@windrow/compaction";
import { fieldsOf } from "../core/fields.js";
import { checkOptions, summarizerOf } from "../core/options.js";
import type { SharedOptions, StorageOptions } from "../core/options.js";
import { createPlaces } from "../core/places.js";
import { recallToolIn } from "../core/recall.js";
import { startStep } from "../core/step.js";
import { agentItems } from "./format.js";
import { createAnswerer } from "./recall-tool.js";
import { inCopies } from "./session.js";

export type CompactionFilterOptions<Context = unknown> = SharedOptions<
  AgentInputItem,
  Model | string
> &
  StorageOptions<CallModelInputFilterArgs<Context>>;

type RunningAgent = CallModelInputFilterArgs["agent"];

async function toolsOf(agent: RunningAgent, context: unknown): Promise<unknown[]> {
  const runContext = new RunContext(context);
  const tools = (await agent.getAllTools(runContext)).map((tool) => {
    const { name, description, parameters, providerData } = fieldsOf(tool);
    return { name, description, parameters, providerData };
  });
  const handoffs = (await agent.getEnabledHandoffs(runContext)).map((handoff) => ({
    name: handoff.toolName,
    description: handoff.toolDescription,
    parameters: handoff.inputJsonSchema,
  }));
  return [...tools, ...handoffs];
}

function ownModel({ model }: RunningAgent): Model {
  if (typeof model !== "string") return model;
  // The filter is not shown the runner's provider, and the default one may be another host's.
  throw new InvalidInputError(
    "options.summarize is true, but the agent has only a model's name. Set it to a Model, or to " +
      "the name of a model of the default provider.",
  );
}

function summarizeWith(model: Model | string, store: boolean | undefined): Summarize {
  return async (prompt, { signal, maxTokens }) => {
    const modelSettings = { maxTokens, ...(store !== undefined && { store }) };
    const agent = new Agent({ name: "Windrow summariser", model, modelSettings });
    // The caller may have turned tracing off, and a trace would export the conversation.
    const { finalOutput } = await new Runner({ tracingDisabled: true }).run(agent, prompt, {
      signal,
    });
    return finalOutput ?? "";
  };
}

/** A `callModelInputFilter` that keeps each request within `maxTokens`. */
export function compactionFilter<Context = unknown>(
  options: CompactionFilterOptions<Context>,
): CallModelInputFilter {
  checkOptions(options);
  const places = createPlaces(options);
  const withAnswers = createAnswerer(options.memorySize);

  return async (args) => {
    const { modelData, agent, context } = args;
    const history = withAnswers(modelData.input);
    const messages = history.map((item) => agentItems.read(item));
    const roles = new Set(messages.map(({ role }) => role));
    // Results with no calls: OpenAI holds the history, and the input is only what is new.
    if (roles.has("tool") && !roles.has("assistant")) return modelData;

    const tools = await toolsOf(agent, context);
    const place = await places.find(args as CallModelInputFilterArgs<Context>, () => messages);
    const step = startStep(options, place, {
      history,
      format: agentItems,
      modelId: typeof agent.model === "string" ? agent.model : undefined,
      system: modelData.instructions,
      tools,
      recallTool: recallToolIn(tools),
      summarize: summarizerOf(options.summarize, (other) =>
        summarizeWith(other ?? ownModel(agent), agent.modelSettings.store),
      ),
    });
    return { ...modelData, input: inCopies((await step.prepare()).messages, modelData.input) };
  };
}
