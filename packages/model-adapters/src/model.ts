import type { Family, Message, RequestPatch, ToolCallPart } from "@windrow/messages";

export interface Model {
  /** The provider's name for the model, such as `claude-sonnet-5-6`. */
  readonly id: string;
  /** The tokens that input and output may take together. */
  readonly contextWindow: number;
  /** The longest reply that a request asks for, unless it says otherwise. Leave this much room. */
  readonly maxOutputTokens: number;
  readonly family?: Family;
  /**
   * Streams one reply. The last event is always `finish`; otherwise iteration throws a `ModelError`,
   * or the signal's reason after an abort. Leaving the loop early cancels the request.
   */
  stream(request: ModelRequest): AsyncIterable<ModelEvent>;
}

export interface ModelRequest {
  messages: readonly Message[];
  system?: string | undefined;
  tools?: readonly ToolSchema[] | undefined;
  /** `none` forbids calls but still sends the tools, which keeps the prompt cache. Default `auto`. */
  toolChoice?: "auto" | "none" | "required" | undefined;
  /**
   * The JSON Schema of an object that the reply's text should be. The provider enforces what it can.
   * A request that it refuses is sent again without this, so ask in the prompt too, and check the text.
   */
  output?: { schema: Record<string, unknown> } | undefined;
  maxOutputTokens?: number | undefined;
  /** From compaction. A provider that does not understand it never sees it. */
  requestPatch?: RequestPatch | undefined;
  /** Overrides the model's own setting. 0 leaves retrying to the caller. */
  maxRetries?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface ToolSchema {
  name: string;
  description?: string | undefined;
  /** A JSON Schema of an object. */
  inputSchema: Record<string, unknown>;
}

/** `text` and `reasoning` are pieces. Calls come whole, once the reply is known to be complete. */
export type ModelEvent =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "tool-call"; call: ToolCallPart }
  | ({ type: "finish" } & Reply);

export interface Reply {
  /** The assistant's turn, with its signatures. Append it to the history as it is. */
  message: Message;
  stopReason: StopReason;
  /** The provider paused the turn. Append `message` and ask again, with no new user message. */
  paused?: true;
  /** Absent where the server reports none. */
  usage?: Usage;
}

/** After `length`, the last call's input may be cut off. `refusal` includes a provider's filter. */
export type StopReason = "stop" | "tool_calls" | "length" | "refusal" | "other";

export interface Usage {
  /** All of the input, cached or not. */
  inputTokens: number;
  /** The part of `inputTokens` that was read from the prompt cache. */
  cacheReadTokens: number;
  /** The part of `inputTokens` that was written to it. */
  cacheWriteTokens: number;
  /** All of the output, reasoning included. */
  outputTokens: number;
  /**
   * The size of the request alone, where `inputTokens` adds up several passes because the provider
   * ran tools, or leaves out what the provider cleared. It is 0 if the provider does not say.
   */
  requestTokens?: number;
}
