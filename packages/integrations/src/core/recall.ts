import { recall, RECALL_TOOL, type RecallOptions } from "@windrow/compaction";
import type { Format } from "@windrow/messages";
import { isFields } from "./fields.js";

/** How long an answer may be, and by which counter. */
export type RecallToolOptions = Pick<RecallOptions, "maxTokens" | "count">;

/** The name under which the model is offered our tool. The caller may have a `recall` of its own. */
export function recallToolIn(tools: readonly unknown[] = []): string | undefined {
  const ours = tools.filter(isFields).find((tool) => tool.description === RECALL_TOOL.description);
  return typeof ours?.name === "string" ? ours.name : undefined;
}

/** Answers a call of the tool. Its `input` is the model's, and may be anything. */
export function answerRecall<M>(
  history: readonly M[],
  input: unknown,
  options: RecallToolOptions & { format: Format<M, unknown> },
): string {
  const { query, offset } = isFields(input) ? input : {};
  if (typeof query !== "string") return 'The input must be JSON with a string "query".';
  return recall(history, query, { ...options, offset: Number(offset) || undefined });
}
