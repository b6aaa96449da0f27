import { InvalidInputError } from "@windrow/compaction";
import { aiSdk, type Format } from "@windrow/messages";
import { asSchema, type LanguageModel, type ModelMessage, type ToolSet } from "ai";
import { isFields } from "../core/fields.js";
import { takeUsage } from "../core/late-usage.js";
import { checkOptions, type SharedOptions, type StorageOptions } from "../core/options.js";
import { createPlaces } from "../core/places.js";
import { answersHeldCalls, reportHeldByServer } from "../core/report.js";
import { startStep } from "../core/step.js";
import { stepSummarizers } from "./model.js";
import { noteHistory } from "./recall-tool.js";
import { collectUsage } from "./step-usage.js";

interface Steered {
  experimental_steeringMessages?: readonly ModelMessage[] | undefined;
}

/** What `prepareStep` is given. The optional fields are those of one version of the SDK alone. */
interface StepContext extends Steered {
  model: LanguageModel;
  messages: readonly ModelMessage[];
  steps: readonly (Steered & {
    usage: { inputTokens: number | undefined };
    response: { messages: readonly ModelMessage[] };
  })[];
  instructions?: unknown;
  initialMessages?: readonly ModelMessage[];
  responseMessages?: readonly ModelMessage[];
  runtimeContext?: Record<string, unknown>;
  experimental_context?: unknown;
}

interface StepSettings {
  messages: ModelMessage[];
  /** Never set. It is declared because programs read it. */
  providerOptions?: {
    anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: string } } };
  };
}

export interface CompactionStepOptions
  extends SharedOptions<ModelMessage, LanguageModel>, StorageOptions<StepContext> {
  /** The call's tools, which count towards the limit and which `prepareStep` is not shown. */
  tools: ToolSet;
  /** The call's system prompt, which version 6 of the SDK does not show to `prepareStep`. */
  system?: unknown;
}

const format = aiSdk as Format<ModelMessage, unknown>;

/** In version 7, `messages` goes on from what the last step sent. The compactor needs it all. */
function wholeHistory(context: StepContext): readonly ModelMessage[] {
  const { messages, initialMessages, responseMessages = [], steps } = context;
  if (!initialMessages) return messages;
  const fromSteps = steps.reduce((total, { response }) => total + response.messages.length, 0);
  return [
    ...initialMessages,
    ...responseMessages.slice(0, responseMessages.length - fromSteps),
    ...steps.flatMap((step) => [
      ...(step.experimental_steeringMessages ?? []),
      ...step.response.messages,
    ]),
    ...(context.experimental_steeringMessages ?? []),
  ];
}

function defineTools(tools: ToolSet): Promise<unknown[]> {
  return Promise.all(
    Object.entries(tools).map(async ([name, { description, inputSchema, providerOptions }]) => ({
      name,
      description,
      inputSchema: await asSchema<unknown>(inputSchema).jsonSchema,
      // They say whether the definition is deferred.
      providerOptions,
    })),
  );
}

/** A `prepareStep` that keeps each request within `maxTokens`. */
export function compactionStep(
  options: CompactionStepOptions,
): (context: StepContext) => Promise<StepSettings> {
  checkOptions(options);
  if (!isFields(options.tools)) {
    throw new InvalidInputError("options.tools must be the call's tools, or {} if it has none");
  }
  const places = createPlaces(options);

  return async (context) => {
    const { model, steps } = context;
    const usageInRun = collectUsage(steps);
    const history = wholeHistory(context);
    if (answersHeldCalls(context.initialMessages ?? history, format)) {
      await reportHeldByServer(options, history, { field: "previousResponseId", format });
      return { messages: [...history] };
    }
    const tools = await defineTools(options.tools);
    const system = context.instructions ?? options.system;
    const modelId = typeof model === "string" ? model : model.modelId;
    const place = await places.find(context, () => history.map((message) => format.read(message)));
    const step = startStep(options, place, {
      history,
      format,
      modelId,
      system,
      tools,
      summarizers: stepSummarizers(model, system, options.tools),
      lastInputTokens: steps.length > 0 ? usageInRun : takeUsage(history, format),
    });
    const { messages } = await step.prepare();
    noteHistory(messages, history);
    return { messages };
  };
}
