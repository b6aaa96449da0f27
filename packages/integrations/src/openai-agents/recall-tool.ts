// The SDK shows a tool nothing of the conversation that called it, and runs may share a context. So
// the tool leaves a note, and the filter, which sees that very conversation, puts the answer in.
import { tool, type AgentInputItem, type Tool } from "@openai/agents";
import { RECALL_TOOL } from "@windrow/compaction";
import { createCache } from "../core/cache.js";
import { createDigester } from "../core/digests.js";
import { fieldsOf, parseFields, textOf } from "../core/fields.js";
import { answerRecall, type RecallToolOptions } from "../core/recall.js";
import { agentItems } from "./format.js";

// Sessions store the note, so every later release must know it.
const note = (maxTokens: number | string): string =>
  `[windrow v1: compactionFilter puts the answer here, in at most ${maxTokens} tokens]`;
const NOTE =
  /^\[windrow v1: compactionFilter puts the answer here, in at most ([1-9]\d{0,8}) tokens\]$/;

/** A tool with which the model searches what compaction removed. It needs `compactionFilter`. */
export function recallTool({ maxTokens = 2000 }: Pick<RecallToolOptions, "maxTokens"> = {}): Tool {
  const { name, description, inputSchema } = RECALL_TOOL;
  return tool({
    name,
    description,
    parameters: { ...inputSchema, required: ["query"], additionalProperties: true },
    strict: false,
    execute: () => note(maxTokens),
  });
}

/** Gives a function that answers each note from the items before its call, the same every time. */
export function createAnswerer(
  memorySize: number | undefined,
): (items: AgentInputItem[]) => AgentInputItem[] {
  const answers = createCache(memorySize);
  const digestsOf = createDigester();

  return (items) => {
    let digests: string[] | undefined;
    return items.map((item, index) => {
      if (item.type !== "function_call_result" || item.name !== RECALL_TOOL.name) return item;
      const [, maxTokens] =
        NOTE.exec(textOf(fieldsOf(item.output).text ?? item.output) ?? "") ?? [];
      const at = items.findLastIndex(
        (call, position) =>
          position < index && call.type === "function_call" && call.callId === item.callId,
      );
      const call = items[at];
      if (!maxTokens || call?.type !== "function_call") return item;

      digests ??= digestsOf(items.map((each) => agentItems.read(each)));
      const key = digests[index] ?? "";
      const output =
        answers.get(key) ??
        answerRecall(items.slice(0, at), parseFields(call.arguments), {
          format: agentItems,
          maxTokens: Number(maxTokens),
        });
      answers.set(key, output);
      return { ...item, output };
    });
  };
}
