import { RECALL_TOOL } from "@windrow/compaction";
import { aiSdk } from "@windrow/messages";
import { jsonSchema, type ModelMessage, type Tool } from "ai";
import { createCache } from "../core/cache.js";
import { answerRecall, findRecallTool, writeNote, type RecallToolOptions } from "../core/recall.js";
import type { CallOptions } from "./prompt.js";

/**
 * Version 7 shows a tool the messages that `prepareStep` returned. Each one that compaction made
 * belongs to one step of one conversation, so it can lead back to that step's whole history.
 */
const histories = new WeakMap<ModelMessage, readonly ModelMessage[]>();

export function noteHistory(sent: readonly ModelMessage[], history: readonly ModelMessage[]): void {
  const given = new Set(history);
  for (const message of sent) if (!given.has(message)) histories.set(message, history);
}

/**
 * Some frameworks, such as Mastra, show a tool only part of the history. This holds, by a call's id,
 * how many replies the middleware saw before it. Ids can repeat, so no text passes this way.
 */
const repliesBefore = createCache(1_000_000);

const countReplies = (messages: readonly { role: string }[]): number =>
  messages.filter(({ role }) => role === "assistant").length;

export function noteCall(
  call: { toolCallId: string; toolName: string },
  { prompt, tools }: CallOptions,
): void {
  if (call.toolName !== findRecallTool(tools)) return;
  repliesBefore.set(call.toolCallId, String(countReplies(prompt)));
}

/** A tool with which the model searches what compaction removed from its own conversation. */
export function recallTool(
  options: RecallToolOptions = {},
): Tool<{ query: string; offset?: number }, string> {
  return {
    description: RECALL_TOOL.description,
    inputSchema: jsonSchema(RECALL_TOOL.inputSchema),
    execute(input, { messages = [], toolCallId }) {
      const history =
        messages.map((message) => histories.get(message)).findLast(Boolean) ?? messages;
      if (countReplies(history) < Number(repliesBefore.get(toolCallId))) {
        return writeNote("compactionMiddleware", options.maxTokens);
      }
      return answerRecall(history, input, { ...options, format: aiSdk });
    },
  };
}
