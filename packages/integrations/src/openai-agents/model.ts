import { Agent, Runner, tool } from "@openai/agents";
import type {
  AgentInputItem,
  CallModelInputFilterArgs,
  Handoff,
  Model,
  Tool,
} from "@openai/agents";
import { InvalidInputError } from "@windrow/compaction";
import { fieldsOf, textOf } from "../core/fields.js";
import { readSummary, type SummarizeOptions, type Summarizers } from "../core/summarizers.js";
import type { Outgoing } from "../core/thinking.js";

export type RunningAgent = CallModelInputFilterArgs["agent"];

/** The SDK's own models keep their name in a private field. */
export function modelName({ model }: RunningAgent): string | undefined {
  return textOf(model) ?? textOf(fieldsOf(model)._model);
}

function ownModel({ model }: RunningAgent): Model {
  if (typeof model !== "string") return model;
  // The filter is not shown the runner's provider, and the default one may be another host's.
  throw new InvalidInputError(
    "options.summarize is true, but the agent has only a model's name. Set it to a Model, or to " +
      "the name of a model of the default provider.",
  );
}

/** A tool that the model is shown, and that does nothing. */
function inert(name: string, description: string, parameters: unknown, strict: boolean): Tool {
  const open = {
    type: "object",
    properties: {},
    required: [],
    additionalProperties: true,
  } as const;
  const blank = tool({
    name,
    description,
    parameters: { ...open, required: [] },
    strict: false,
    execute: () => "",
  });
  return { ...blank, name, parameters, strict } as Tool;
}

export interface Toolkit {
  tools: Tool[];
  handoffs: Pick<
    Handoff,
    "toolName" | "toolDescription" | "inputJsonSchema" | "strictJsonSchema"
  >[];
}

async function ask(
  config: Partial<ConstructorParameters<typeof Agent>[0]>,
  input: string | AgentInputItem[],
  options: SummarizeOptions,
): Promise<string> {
  const agent = new Agent({
    ...config,
    name: "Windrow summariser",
    toolUseBehavior: "stop_on_first_tool",
  });
  // The caller may have turned tracing off, and a trace would export the conversation.
  const result = await new Runner({ tracingDisabled: true }).run(agent, input, {
    signal: options.signal,
  });
  const { inputTokens, outputTokens } = result.runContext.usage;
  const hasCalls = result.newItems.some(({ type }) => type === "tool_call_item");
  return readSummary(
    { text: textOf(result.finalOutput) ?? "", hasCalls, inputTokens, outputTokens },
    options,
  );
}

export function createSummarizers(
  agent: RunningAgent,
  instructions: string | undefined,
  { tools, handoffs }: Toolkit,
): Summarizers<AgentInputItem, Model | string> {
  const { modelSettings, outputType, prompt } = agent;
  const functions = tools.filter((each) => each.type === "function");

  function inContext(
    { messages }: Outgoing<AgentInputItem>,
    options: SummarizeOptions,
  ): Promise<string> {
    const shown = [
      ...functions.map((each) => inert(each.name, each.description, each.parameters, each.strict)),
      ...handoffs.map((each) =>
        inert(each.toolName, each.toolDescription, each.inputJsonSchema, each.strictJsonSchema),
      ),
    ];
    const config = {
      model: ownModel(agent),
      instructions: instructions ?? "",
      modelSettings,
      tools: shown,
    };
    return ask(config, messages, options);
  }

  // A provider runs its own tools unasked, and a forced call or format leaves no room for prose.
  const isFree =
    (modelSettings.toolChoice ?? "auto") === "auto" && outputType === "text" && !prompt;
  return {
    apart(other) {
      const model = other ?? ownModel(agent);
      const store = modelSettings.store === undefined ? {} : { store: modelSettings.store };
      return (text, options) =>
        ask({ model, modelSettings: { ...store, maxTokens: options.maxTokens } }, text, options);
    },
    inContext: isFree && functions.length === tools.length ? inContext : undefined,
  };
}
