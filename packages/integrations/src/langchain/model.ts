import { AIMessage, type BaseMessage, type UsageMetadata } from "@langchain/core/messages";
import { heldByServer, type RequestPatch } from "@windrow/messages";
import type { ModelRequest } from "langchain";
import { isLangChainTool } from "@langchain/core/tools";
import { fieldsOf, isFields, textOf, type Fields } from "../core/fields.js";
import { readSummary, type SummarizeOptions, type Summarizers } from "../core/summarizers.js";
import type { Outgoing } from "../core/thinking.js";

export type Model = ModelRequest["model"];

/** The chat model that a name such as "anthropic:claude-sonnet-5-6" stands for. */
export async function resolved(model: Model): Promise<Model> {
  const lazy = model as { _getModelInstance?: () => Promise<Model> };
  return (await lazy._getModelInstance?.()) ?? model;
}

/** The chat model itself, inside whatever `withConfig` put around it. */
function innermost(model: unknown): Fields {
  const fields = fieldsOf(model);
  return isFields(fields.bound) ? innermost(fields.bound) : fields;
}

export function modelName(model: Model): string | undefined {
  const { model: id, modelName } = innermost(model);
  return textOf(id ?? modelName);
}

export function replyLimit(model: Model): unknown {
  const { maxTokens, maxOutputTokens } = innermost(model);
  return maxTokens ?? maxOutputTokens;
}

/** What a `ChatAnthropic` sends as `thinking`. Its own field holds a default that is never sent. */
export function thinkingSetting(model: Model): unknown {
  const { invocationKwargs, thinking, thinkingExplicitlySet } = innermost(model);
  if (thinkingExplicitlySet === undefined) return undefined;
  return fieldsOf(invocationKwargs).thinking ?? (thinkingExplicitlySet ? thinking : undefined);
}

/** The setting by which the server holds the history. A model takes it in several places. */
export function findHeldField(model: Model, modelSettings: unknown): string | undefined {
  const { defaultOptions, modelKwargs } = innermost(model);
  const settings = [modelSettings, fieldsOf(model).config, defaultOptions, modelKwargs];
  return settings.map((fields) => heldByServer(fieldsOf(fields))).find(Boolean);
}

/** `ChatAnthropic` has no option for one call's thinking, so the patch goes in a copy of the model. */
export function patched<M extends object>(model: M, patch: RequestPatch | undefined): M {
  if (!patch) return model;
  const copy = (changes: Fields): M => Object.assign(Object.create(model) as M, changes);
  const { bound, betas, invocationKwargs } = fieldsOf(model);
  if (isFields(bound)) return copy({ bound: patched(bound, patch) });
  return copy({
    betas: [...(Array.isArray(betas) ? (betas as string[]) : []), patch.headers["anthropic-beta"]],
    invocationKwargs: { ...fieldsOf(invocationKwargs), ...patch.body },
  });
}

async function ask(
  model: Model,
  input: string | BaseMessage[],
  options: SummarizeOptions,
): Promise<string> {
  // The tag keeps the summary out of the agent's stream of messages.
  const config = {
    signal: options.signal,
    tags: ["nostream"],
    metadata: { lc_source: "summarization" },
  };
  const reply: unknown = await model.invoke(input, config);
  const message = AIMessage.isInstance(reply) ? reply : undefined;
  const usage = message?.usage_metadata as UsageMetadata | undefined;
  const text = textOf(reply) ?? textOf(fieldsOf(reply).text) ?? "";
  const tokens = { inputTokens: usage?.input_tokens, outputTokens: usage?.output_tokens };
  return readSummary({ text, hasCalls: !!message?.tool_calls?.length, ...tokens }, options);
}

/** The model with its tools, as the agent binds them. */
function withTools(model: Model, tools: unknown[], settings: Fields): Model {
  const { bound, config, bindTools } = fieldsOf(model);
  if (isFields(bound))
    return withTools(bound as unknown as Model, tools, { ...fieldsOf(config), ...settings });
  return (bindTools as (tools: unknown[], settings: Fields) => Model).call(model, tools, settings);
}

export function createSummarizers(
  model: Model,
  request: Pick<
    ModelRequest,
    "systemMessage" | "tools" | "toolChoice" | "modelSettings" | "responseFormat"
  >,
): Summarizers<BaseMessage, Model> {
  const { systemMessage, tools, toolChoice = "auto", modelSettings = {}, responseFormat } = request;
  function inContext(
    { messages, requestPatch }: Outgoing<BaseMessage>,
    options: SummarizeOptions,
  ): Promise<string> {
    const system = systemMessage.text === "" ? [] : [systemMessage];
    const bound = withTools(patched(model, requestPatch), tools, modelSettings);
    return ask(bound, [...system, ...messages], options);
  }
  // A provider runs its own tools unasked, and a forced call or format leaves no room for prose.
  const mayAnswerInProse = toolChoice === "auto" && !responseFormat && tools.every(isLangChainTool);
  return {
    apart: (other) => (prompt, options) => ask(other ?? model, prompt, options),
    inContext: mayAnswerInProse ? inContext : undefined,
  };
}
