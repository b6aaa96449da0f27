import type { Summarize } from "@windrow/compaction";
import { generateText, type LanguageModel, type ModelMessage, type ToolSet } from "ai";
import { fieldsOf } from "../core/fields.js";
import { readSummary, type SummarizeOptions, type Summarizers } from "../core/summarizers.js";
import type { Outgoing } from "../core/thinking.js";
import type { Call, CallOptions, PromptMessage } from "./prompt.js";

/** `requestPatch`, as the Anthropic provider spells it. The provider adds the header itself. */
const DROP_STALE = { blockBinding: { prefixMismatchBehavior: "drop_block" } };

export function withMessages(params: CallOptions, outgoing: Outgoing<PromptMessage>): CallOptions {
  const compacted = { ...params, prompt: outgoing.messages };
  if (!outgoing.requestPatch) return compacted;
  const { anthropic, ...others } = params.providerOptions ?? {};
  const thinking = { ...fieldsOf(anthropic?.thinking), ...DROP_STALE };
  return { ...compacted, providerOptions: { ...others, anthropic: { ...anthropic, thinking } } };
}

async function generate(
  call: Parameters<typeof generateText<ToolSet>>[0],
  options: SummarizeOptions,
): Promise<string> {
  const abortSignal = options.signal;
  const { text, toolCalls, finishReason, usage } = await generateText({ ...call, abortSignal });
  const outcome = { hasCalls: toolCalls.length > 0, isRefused: finishReason === "content-filter" };
  return readSummary({ text, ...outcome, ...usage }, options);
}

function summarizeWith(
  model: LanguageModel,
  { headers, providerOptions }: Pick<CallOptions, "headers" | "providerOptions"> = {},
): Summarize {
  const settings = { ...(headers && { headers }), ...(providerOptions && { providerOptions }) };
  return (prompt, options) =>
    generate({ model, prompt, maxOutputTokens: options.maxTokens, ...settings }, options);
}

/** A provider runs its own tools unasked, and a forced call or format leaves no room for prose. */
function mayAnswerInProse({ tools = [], toolChoice, responseFormat }: CallOptions): boolean {
  const isForced = toolChoice?.type === "required" || toolChoice?.type === "tool";
  return (
    !isForced && responseFormat?.type !== "json" && tools.every(({ type }) => type === "function")
  );
}

export function middlewareSummarizers({
  model,
  params,
}: Call): Summarizers<PromptMessage, LanguageModel> {
  async function inContext(
    outgoing: Outgoing<PromptMessage>,
    options: SummarizeOptions,
  ): Promise<string> {
    const { content, finishReason, usage } = await model.doGenerate({
      ...withMessages(params, outgoing),
      abortSignal: options.signal,
    });
    const reply = {
      text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
      hasCalls: content.some(({ type }) => type === "tool-call"),
      isRefused: finishReason.unified === "content-filter",
      inputTokens: usage.inputTokens.total,
      outputTokens: usage.outputTokens.total,
    };
    return readSummary(reply, options);
  }
  return {
    apart: (other) => (other ? summarizeWith(other) : summarizeWith(model, params)),
    inContext: mayAnswerInProse(params) ? inContext : undefined,
  };
}

export function stepSummarizers(
  model: LanguageModel,
  system: unknown,
  given: ToolSet,
): Summarizers<ModelMessage, LanguageModel> {
  function inContext(
    { messages }: Outgoing<ModelMessage>,
    options: SummarizeOptions,
  ): Promise<string> {
    // Only what the model is shown, so that none of the tools' own code can run.
    const shown = Object.entries(given).map(([name, tool]) => {
      const { description, inputSchema, inputExamples, strict, providerOptions } = tool;
      return [name, { description, inputSchema, inputExamples, strict, providerOptions }];
    });
    const tools = Object.fromEntries(shown) as ToolSet;
    const instructions = system ? { system: system as string } : {};
    return generate(
      { model, messages, tools, ...instructions, allowSystemInMessages: true },
      options,
    );
  }
  const hasProviderTool = Object.values(given).some(({ type }) => type === "provider");
  return {
    apart: (other) => summarizeWith(other ?? model),
    inContext: hasProviderTool ? undefined : inContext,
  };
}
