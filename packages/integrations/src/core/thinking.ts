import { bindsThinking, fitThinking, type Format, type RequestPatch } from "@windrow/messages";
import { fieldsOf } from "./fields.js";

/** Messages to send, and what the request must add for them. */
export interface Outgoing<M> {
  messages: M[];
  requestPatch?: RequestPatch | undefined;
}

/**
 * Claude refuses thinking from before an edit. Only a caller who asked for adaptive thinking gets
 * the patch that has Claude drop it. For any other it is left out, and their settings stay untouched.
 */
export function thinkingRules<M>(
  format: Format<M, unknown>,
  model: string | undefined,
  thinking: unknown,
): { canPatch: boolean; fit: (result: Outgoing<M>) => Outgoing<M> } {
  const { type } = fieldsOf(thinking);
  // A model that binds nothing needs no patch, but it does need its last round's thinking back.
  const canPatch = type === "adaptive" || type === "enabled" || !bindsThinking(model);
  return { canPatch, fit: (result) => fitThinking(format, result, { model, thinking, canPatch }) };
}
