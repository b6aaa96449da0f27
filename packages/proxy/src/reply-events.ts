import { classifyError, type Classification } from "@windrow/model-adapters";
import { dig } from "./json.js";

const OPENING_TYPES = new Set<unknown>([
  "message_start",
  "ping",
  "response.created",
  "response.queued",
  "response.in_progress",
]);

const isEmpty = (value: unknown): boolean => !value || (Array.isArray(value) && value.length === 0);

/** Whether a stream's event comes before any output, and so says nothing that a retry would undo. */
export function isOpening(event: unknown): boolean {
  if (OPENING_TYPES.has(dig(event, "type"))) return true;
  const choices = dig(event, "choices");
  if (!Array.isArray(choices) || dig(event, "usage")) return false;
  return choices.every((choice) => {
    const said = Object.entries(dig(choice, "delta") ?? {}).filter(([name]) => name !== "role");
    return !dig(choice, "finish_reason") && said.every(([, value]) => isEmpty(value));
  });
}

/** The overflow that a reply of status 200, or an event of its stream, has in place of output. */
export function overflowInBody(body: unknown): Classification | undefined {
  const stop = dig(body, "stop_reason") ?? dig(body, "delta", "stop_reason");
  if (stop === "model_context_window_exceeded" && isEmpty(dig(body, "content"))) {
    return { kind: "context_overflow" };
  }
  const isFailure =
    dig(body, "type") === "error" || dig(body, "error") || dig(body, "response", "error");
  return isFailure ? overflowInFailure({ body }) : undefined;
}

export function overflowInFailure(failure: {
  status?: number;
  body: unknown;
}): Classification | undefined {
  const cause = classifyError(failure);
  return cause.kind === "context_overflow" ? cause : undefined;
}
