import * as z from "zod";
import { fieldsOf, type Entry, type Fields, type Reading } from "../reading.js";

const NOT_A_PROMPT = /^(\{"task_id"|<task-notification>|\/)/;

const anyRecord = z.looseObject({});

/** Each record once, without those of subagents, unless the file is a subagent's own. */
export function* mainThread(entries: Entry[], reading: Reading): Generator<[Fields, Entry]> {
  const hasMain = entries.some(({ value }) => fieldsOf(value).message && !isSubagent(value));
  const seen = new Set<string>();
  const promptParents = new Set<string>();
  for (const entry of entries) {
    const record = reading.parse(anyRecord, entry);
    const { uuid, parentUuid, message } = record;
    if (typeof uuid === "string" && seen.has(uuid)) continue;
    if (typeof uuid === "string") seen.add(uuid);

    if (hasMain && isSubagent(record)) {
      reading.leaveOut("records of subagents");
    } else if (record.isApiErrorMessage) {
      reading.leaveOut("notices of a failed API call");
    } else {
      const isPrompt = typeof fieldsOf(message).content === "string" && !isFromHarness(record);
      if (isPrompt && typeof parentUuid === "string") {
        if (promptParents.has(parentUuid)) reading.tally("Kept both branches", "rewinds");
        promptParents.add(parentUuid);
      }
      yield [record, entry];
    }
  }
}

function isSubagent(record: unknown): boolean {
  const { isSidechain, parent_tool_use_id } = fieldsOf(record);
  return Boolean(isSidechain ?? parent_tool_use_id);
}

export function isFromHarness(record: Fields): boolean {
  const { isMeta, isCompactSummary, isSynthetic, origin, commandMode = "prompt" } = record;
  const { kind = "human" } = fieldsOf(origin);
  return (
    !!(isMeta || isCompactSummary || isSynthetic) || kind !== "human" || commandMode !== "prompt"
  );
}

/**
 * Older versions record what the user types mid-turn only as it enters and leaves a queue. The
 * function returned is given each `queue-operation`, and returns such text when the model gets it.
 */
export function followQueue(entries: Entry[]): (operation: Fields) => string | undefined {
  const recorded = new Set(entries.flatMap(({ value }) => promptsOf(fieldsOf(value))));
  let queue: string[] = [];
  return ({ operation, content }) => {
    if (operation === "popAll") queue = [];
    // Notices of background tasks, and slash commands, enter the queue too.
    else if (
      operation === "enqueue" &&
      typeof content === "string" &&
      !NOT_A_PROMPT.test(content)
    ) {
      if (!recorded.has(content)) queue.push(content);
    }
    return operation === "remove" ? queue.shift() : undefined;
  };
}

function promptsOf({ message, attachment }: Fields): unknown[] {
  const content = fieldsOf(message).content ?? fieldsOf(attachment).prompt;
  return Array.isArray(content) ? content.map((block) => fieldsOf(block).text) : [content];
}
