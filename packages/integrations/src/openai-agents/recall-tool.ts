import { tool, type Tool } from "@openai/agents";
import { RECALL_TOOL } from "@windrow/compaction";
import { writeNote, type Named, type RecallToolOptions } from "../core/recall.js";

/** A tool with which the model searches what compaction removed. It needs `compactionFilter`. */
export function recallTool({
  name = RECALL_TOOL.name,
  maxTokens,
}: Pick<RecallToolOptions, "maxTokens"> & Named = {}): Tool {
  const { description, inputSchema } = RECALL_TOOL;
  return tool({
    name,
    description,
    parameters: { ...inputSchema, required: ["query"], additionalProperties: true },
    strict: false,
    // The SDK shows a tool nothing of the conversation that called it, and runs may share a context.
    execute: () => writeNote("compactionFilter", maxTokens),
  });
}
