import * as z from "zod";
import { fieldsOf, stringOf, type LogReader } from "../reading.js";
import { blocks, Turns } from "../turns.js";
import { followQueue, isFromHarness, mainThread } from "./claude-code-records.js";

/** Records that hold no conversation, or repeat it. */
const BOOKKEEPING = new Set(
  `agent-color agent-name agent-setting ai-title attribution-snapshot bridge-session
  content-replacement custom-title file-history-delta file-history-snapshot last-prompt mode
  permission-mode pr-link progress rate_limit_event result stream_event summary
  system tag worktree-state`.split(/\s+/),
);

/** Attachments in which the harness tells the model of its own state. */
const REMINDERS = new Set(
  `agent_listing_delta auto_mode auto_mode_exit command_permissions date_change
  deferred_tools_delta hook_non_blocking_error hook_success hook_system_message
  mcp_instructions_delta plan_mode plan_mode_exit skill_listing task_reminder
  todo_reminder`.split(/\s+/),
);

const messageRecord = z.object({
  message: z.object({ id: z.string().nullish(), content: blocks }),
});
const queuedRecord = z.object({ attachment: z.object({ prompt: blocks }) });

export const claudeCode: LogReader = {
  matches: (records) =>
    records.some(({ type, message, leafUuid }) => {
      const { role, content } = fieldsOf(message);
      const isMessage = (type === "user" || type === "assistant") && role === type;
      return (isMessage && content) || type === "file-history-snapshot" || leafUuid !== undefined;
    }),

  read(entries, reading) {
    const turns = new Turns(reading);
    const takeQueued = followQueue(entries);
    for (const [record, entry] of mainThread(entries, reading)) {
      if (record.type === "assistant") {
        const { id, content } = reading.parse(messageRecord, entry).message;
        turns.reply(content, entry, id);
      } else if (record.type === "user") {
        const { content } = reading.parse(messageRecord, entry).message;
        turns.user(content, entry, isFromHarness(record));
      } else if (record.type === "attachment") {
        const attachment = fieldsOf(record.attachment);
        const type = stringOf(attachment.type);
        if (type === "queued_command") {
          const { prompt } = reading.parse(queuedRecord, entry).attachment;
          turns.user(prompt, entry, isFromHarness(attachment));
        } else if (!REMINDERS.has(type)) {
          reading.tally("Left out context that Claude Code attached", type.slice(0, 40));
        }
      } else if (record.type === "queue-operation") {
        const text = takeQueued(record);
        if (text) turns.user([{ type: "text", text }], entry);
      } else if (!BOOKKEEPING.has(stringOf(record.type))) {
        reading.unknown("record", record.type);
      }
    }
    return turns.conversation();
  },
};
