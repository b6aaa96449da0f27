import { RECALL_TOOL } from "@windrow/compaction";
import { aiSdk } from "@windrow/messages";
import { jsonSchema, type ModelMessage, type Tool } from "ai";
import { answerRecall, type RecallToolOptions } from "../core/recall.js";

/**
 * Version 7 shows a tool the messages that `prepareStep` returned. Each one that compaction made
 * belongs to one step of one conversation, so it can lead back to that step's whole history.
 */
const histories = new WeakMap<ModelMessage, readonly ModelMessage[]>();

export function noteHistory(sent: readonly ModelMessage[], history: readonly ModelMessage[]): void {
  const given = new Set(history);
  for (const message of sent) if (!given.has(message)) histories.set(message, history);
}

/** A tool with which the model searches what compaction removed from its own conversation. */
export function recallTool(
  options: RecallToolOptions = {},
): Tool<{ query: string; offset?: number }, string> {
  return {
    description: RECALL_TOOL.description,
    inputSchema: jsonSchema(RECALL_TOOL.inputSchema),
    execute(input, { messages }) {
      const history = messages.map((message) => histories.get(message)).findLast(Boolean);
      return answerRecall(history ?? messages, input, { ...options, format: aiSdk });
    },
  };
}
