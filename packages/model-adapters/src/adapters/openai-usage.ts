import type { Usage } from "../model.js";

interface InputDetails {
  cached_tokens?: number;
  cache_write_tokens?: number;
}

/** Chat's names and Responses' names. */
export interface WireUsage {
  prompt_tokens?: number;
  prompt_tokens_details?: InputDetails | null;
  prompt_cache_hit_tokens?: number;
  completion_tokens?: number;
  input_tokens?: number;
  input_tokens_details?: InputDetails | null;
  output_tokens?: number;
  total_tokens?: number;
}

export function readUsage(wire: WireUsage | null | undefined): { usage?: Usage } {
  const inputTokens = wire?.prompt_tokens ?? wire?.input_tokens;
  if (!wire || typeof inputTokens !== "number") return {};
  const details = wire.prompt_tokens_details ?? wire.input_tokens_details;
  const stated = wire.completion_tokens ?? wire.output_tokens ?? 0;
  return {
    usage: {
      inputTokens,
      cacheReadTokens: details?.cached_tokens ?? wire.prompt_cache_hit_tokens ?? 0,
      cacheWriteTokens: details?.cache_write_tokens ?? 0,
      // xAI and Gemini count reasoning in the total only.
      outputTokens: Math.max(stated, (wire.total_tokens ?? 0) - inputTokens),
    },
  };
}
