import type { RequestPatch } from "@windrow/messages";

export interface SummarizeOptions {
  signal: AbortSignal;
  /** The length that the prompt asks for. */
  maxTokens: number;
  /** Puts the provider's own counts in the receipt. Call it once for each reply. */
  onUsage?: ((usage: { inputTokens: number; outputTokens: number }) => void) | undefined;
}

/** Asks a model. It may throw. */
export type Summarize = (prompt: string, options: SummarizeOptions) => Promise<string>;

/**
 * Sends `messages` to the conversation's own model and returns the text of its reply. They are an
 * earlier request and one more message, so keep the system prompt, tools and settings the same, and
 * the provider's cache serves them. It may throw, and `summarize` is then asked instead.
 */
export type SummarizeInContext<Wire = unknown> = {
  // A method, so that options for a narrower type of message still pass for wider ones.
  ask(
    messages: Wire[],
    options: SummarizeOptions & { requestPatch?: RequestPatch },
  ): Promise<string>;
}["ask"];

/** Summariser calls finished and planned. `total` grows when summaries have to be merged. */
export interface Progress {
  done: number;
  total: number;
}
