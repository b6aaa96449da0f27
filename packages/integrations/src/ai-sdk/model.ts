import type { Summarize } from "@windrow/compaction";
import { generateText, type LanguageModel } from "ai";
import type { CallOptions } from "./prompt.js";

/**
 * `requestPatch`, as the Anthropic provider spells it; it adds the header itself. It names no `type`,
 * so that the caller's own kind of thinking stays.
 */
export const DROP_STALE = { blockBinding: { prefixMismatchBehavior: "drop_block" } };

export function summarizeWith(
  model: LanguageModel,
  { headers, providerOptions }: Pick<CallOptions, "headers" | "providerOptions"> = {},
): Summarize {
  return async (prompt, { signal, maxTokens }) => {
    const { text, finishReason } = await generateText({
      model,
      prompt,
      maxOutputTokens: maxTokens,
      abortSignal: signal,
      ...(headers && { headers }),
      ...(providerOptions && { providerOptions }),
    });
    if (finishReason === "content-filter") throw new Error("The model refused to summarise.");
    return text;
  };
}
