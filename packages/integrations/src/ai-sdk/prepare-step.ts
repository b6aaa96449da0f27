import { InvalidInputError } from "@windrow/compaction";
import { aiSdk, type Format } from "@windrow/messages";
import { asSchema, type LanguageModel, type ModelMessage, type ToolSet } from "ai";
import { isFields } from "../core/fields.js";
import { checkOptions, summarizerOf } from "../core/options.js";
import type { SharedOptions, StorageOptions } from "../core/options.js";
import { createPlaces } from "../core/places.js";
import { recallToolIn } from "../core/recall.js";
import { startStep, type Step } from "../core/step.js";
import { mayBindThinking } from "../core/thinking.js";
import { DROP_STALE, summarizeWith } from "./model.js";
import { noteHistory } from "./recall-tool.js";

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
  providerOptions?: { anthropic: { thinking: typeof DROP_STALE } };
}

export interface CompactionStepOptions
  extends SharedOptions<ModelMessage, LanguageModel>, StorageOptions<StepContext> {
  /** The call's tools, which count towards the limit and which `prepareStep` is not shown. */
  tools: ToolSet;
  /** The call's system prompt, which version 6 of the SDK does not show to `prepareStep`. */
  system?: unknown;
}

const format = aiSdk as Format<ModelMessage, unknown>;

/** By a run's list of steps, the step whose usage the next one brings. */
const unreported = new WeakMap<object, { step: Step<ModelMessage>; index: number }>();

/** In version 7, `messages` goes on from what the last step sent. The compactor needs it all. */
function historyOf(context: StepContext): readonly ModelMessage[] {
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

function definitionsOf(tools: ToolSet): Promise<unknown[]> {
  return Promise.all(
    Object.entries(tools).map(async ([name, { description, inputSchema }]) => ({
      name,
      description,
      inputSchema: await asSchema<unknown>(inputSchema).jsonSchema,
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
    const last = unreported.get(steps);
    await last?.step.finish(steps[last.index]?.usage.inputTokens);
    const history = historyOf(context);
    const tools = await definitionsOf(options.tools);
    const modelId = typeof model === "string" ? model : model.modelId;
    const place = await places.find(context, () => history.map((message) => format.read(message)));
    const step = startStep(options, place, {
      history,
      format,
      modelId,
      system: context.instructions ?? options.system,
      tools,
      recallTool: recallToolIn(tools),
      summarize: summarizerOf(options.summarize, (other) => summarizeWith(other ?? model)),
    });
    const { messages, requestPatch } = await step.prepare();
    unreported.set(steps, { step, index: steps.length });
    noteHistory(messages, history);
    if (!requestPatch || !mayBindThinking(modelId)) return { messages };
    return { messages, providerOptions: { anthropic: { thinking: DROP_STALE } } };
  };
}
