import { recall, RECALL_TOOL, type RecallOptions } from "@windrow/compaction";
import type { Format, Message, Part, ToolCallPart } from "@windrow/messages";
import { createCache } from "./cache.js";
import { createDigester } from "./digests.js";
import { isFields, parseFields } from "./fields.js";

/** How long an answer may be, and by which counter. */
export type RecallToolOptions = Pick<RecallOptions, "maxTokens" | "count">;

export interface Named {
  /** The tool's name, where the app has a `recall` of its own. Default: "recall". */
  name?: string | undefined;
}

/** The name under which the model is offered our tool. The caller may have a `recall` of its own. */
export function findRecallTool(tools: readonly unknown[] = []): string | undefined {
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

/**
 * What the tool returns where its framework does not show it the whole conversation. The hook that
 * prepares the next request does see it all, and puts the answer in the note's place.
 */
export function writeNote(
  hook: "compactionFilter" | "compactionMiddleware",
  maxTokens = 2000,
): string {
  return `[windrow v1: ${hook} puts the answer here, in at most ${maxTokens} tokens]`;
}

// Sessions store the note, so every later release must know it.
const NOTE = /^\[windrow v1: \w+ puts the answer here, in at most ([1-9]\d{0,8}) tokens\]$/;

/** Gives a function that answers each note from the messages before its call, the same every time. */
export function createAnswerer<M>(
  format: Format<M, unknown>,
  memorySize: number | undefined,
): (history: readonly M[], toolName: string | undefined) => M[] {
  const answers = createCache(memorySize);
  const digest = createDigester();

  return (history, toolName = RECALL_TOOL.name) => {
    const messages = history.map((message) => format.read(message));
    const calls = new Map<string, ToolCallPart & { index: number }>();
    let digests: string[] | undefined;

    function answered(part: Part, index: number): Part {
      if (part.type === "tool-call") calls.set(part.id, { ...part, index });
      if (part.type !== "tool-result") return part;
      const call = calls.get(part.id);
      const maxTokens = call?.name === toolName && Number(NOTE.exec(part.output)?.[1]);
      if (!maxTokens) return part;

      digests ??= digest(messages);
      const key = `${digests[index]} ${part.id}`;
      const output =
        answers.get(key) ??
        answerRecall(history.slice(0, call.index), parseFields(call.input), { format, maxTokens });
      answers.set(key, output);
      return { ...part, output };
    }

    return history.flatMap((given, index) => {
      const message = messages[index] as Message;
      const parts = message.parts.map((part) => answered(part, index));
      if (parts.every((part, position) => part === message.parts[position])) return [given];
      const edited = { ...message, parts };
      return (format.replace ? [format.replace(given, edited)] : format.write([edited])) as M[];
    });
  };
}
