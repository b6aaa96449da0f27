import type { BaseMessage } from "@langchain/core/messages";
import { tool, type StructuredToolInterface, type ToolRuntime } from "@langchain/core/tools";
import { RECALL_TOOL } from "@windrow/compaction";
import { answerRecall, type Named, type RecallToolOptions } from "../core/recall.js";
import { langchain } from "./format.js";

/** A tool with which the model searches what compaction removed from its own conversation. */
export function recallTool({
  name = RECALL_TOOL.name,
  ...options
}: RecallToolOptions & Named = {}): StructuredToolInterface {
  const { description, inputSchema: schema } = RECALL_TOOL;
  return tool(
    (input: unknown, { state }: ToolRuntime<{ messages: BaseMessage[] }>) =>
      answerRecall(state.messages, input, { ...options, format: langchain }),
    { name, description, schema },
  );
}
