import * as z from "zod";
import { Chat, content } from "../chat.js";
import {
  fieldsOf,
  listFields,
  stringOf,
  type Entry,
  type LogReader,
  type Reading,
} from "../reading.js";

const BOOKKEEPING = new Set(
  "session session_info model_change thinking_level_change label custom".split(" "),
);

const PARTS = new Set<unknown>(["text", "image", "thinking", "toolCall"]);

const anyRecord = z.looseObject({});
const messageRecord = z.object({ message: z.looseObject({ role: z.string(), content }) });
const customRecord = z.object({ content });
const summary = z.object({ summary: z.string() });
const toolCall = z.object({ id: z.string(), name: z.string(), arguments: z.unknown().optional() });
const toolResult = z.object({ toolCallId: z.string(), isError: z.boolean().nullish() });
const execution = z.object({
  command: z.string(),
  output: z.string().default(""),
  exitCode: z.number().nullish(),
});

export const pi: LogReader = {
  matches(records) {
    const messages = records.flatMap(({ type, message }) =>
      type === "message" && fieldsOf(message).role ? [fieldsOf(message)] : [],
    );
    // Other agents wrap their messages in the same way, but spell their calls differently.
    const parts = messages.flatMap(({ content }) => listFields(content));
    const hasHeader = records.some(({ type, cwd }) => type === "session" && cwd !== undefined);
    return hasHeader || (messages.length > 0 && parts.every(({ type }) => PARTS.has(type)));
  },

  read(entries, reading) {
    const chat = new Chat(reading);
    for (const entry of currentBranch(entries, reading)) {
      const { type } = reading.parse(anyRecord, entry);
      if (type === "message") addMessage(chat, entry, reading);
      else if (type === "custom_message") chat.harness(reading.parse(customRecord, entry).content);
      else if (type === "compaction" || type === "branch_summary") {
        chat.harness(reading.parse(summary, entry).summary);
      } else if (!BOOKKEEPING.has(stringOf(type))) reading.unknown("record", type);
    }
    return chat.conversation();
  },
};

/** From version 2 the entries form a tree, and the conversation is the path to the last one. */
function currentBranch(entries: Entry[], reading: Reading): Entry[] {
  const ids = new Set(entries.map(({ value }) => fieldsOf(value).id));
  const branch: Entry[] = [];
  let wanted: unknown;
  for (const entry of entries.toReversed()) {
    const { type, id, parentId } = fieldsOf(entry.value);
    if (parentId === undefined) {
      branch.push(entry);
    } else if (wanted === undefined || wanted === id) {
      branch.push(entry);
      // Where the parent is missing from the file, go on with the entry before.
      wanted = parentId === null || ids.has(parentId) ? parentId : undefined;
    } else if (type === "message") {
      reading.leaveOut("messages on branches that the user left");
    }
  }
  return branch.reverse();
}

function addMessage(chat: Chat, entry: Entry, reading: Reading): void {
  const { message } = reading.parse(messageRecord, entry);
  switch (message.role) {
    case "system":
      return chat.system(message.content);
    case "user":
      return chat.user(message.content);
    case "assistant": {
      if (!Array.isArray(message.content)) return chat.reply(message.content);
      const calls = message.content
        .filter(({ type }) => type === "toolCall")
        .map((part) => reading.parse(toolCall, entry, part))
        .map(({ id, name, arguments: input }) => ({ id, name, input }));
      const rest = message.content.filter(({ type }) => type !== "toolCall");
      return chat.reply(rest, calls);
    }
    case "toolResult": {
      const { toolCallId, isError } = reading.parse(toolResult, entry, message);
      return chat.result(toolCallId, message.content, { isError });
    }
    case "bashExecution": {
      if (message.excludeFromContext) return reading.leaveOut("commands hidden from the model");
      const { command, output, exitCode } = reading.parse(execution, entry, message);
      return chat.harness(`The user ran a command:\n$ ${command}\n${output}`, { exitCode });
    }
    case "custom":
    case "hookMessage":
      return chat.harness(message.content);
    case "branchSummary":
    case "compactionSummary":
      return chat.harness(reading.parse(summary, entry, message).summary);
    default:
      return reading.unknown("record", message.role);
  }
}
