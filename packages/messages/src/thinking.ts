import type { Part } from "./message.js";

/** What to add to a request. Each field of `body` is merged into the request's field of that name. */
export interface RequestPatch {
  headers: Record<string, string>;
  body: Record<string, unknown>;
}

/** Makes Anthropic drop the thinking blocks whose prefix has changed, where it would answer 400. */
export const DROP_STALE_THINKING: RequestPatch = {
  headers: { "anthropic-beta": "thinking-binding-controls-2026-08-01" },
  body: {
    thinking: { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } },
  },
};

/** Whether the part is valid only while all that comes before it is unchanged. */
export function isBoundToPrefix(part: Part): boolean {
  return part.type === "reasoning" && part.issuer === "anthropic";
}
