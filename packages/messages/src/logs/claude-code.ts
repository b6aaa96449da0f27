import * as z from "zod";
import { anthropic } from "../index.js";
import { followQueue, isFromHarness, mainThread } from "./claude-code-records.js";
import { harnessUnlessTagged } from "./marks.js";
import { fieldsOf, stringOf, pick } from "./reading.js";
import type { Fields, LogReader } from "./reading.js";
import { Timeline } from "./timeline.js";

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

const BLOCK_FIELDS = new Map([
  ["text", ["type", "text", "citations"]],
  ["thinking", ["type", "thinking", "signature"]],
  ["tool_use", ["type", "id", "name", "input"]],
  ["tool_result", ["type", "tool_use_id", "content", "is_error"]],
]);

const blocks = z.preprocess(
  (value) => (typeof value === "string" ? [{ type: "text", text: value }] : value),
  z.array(z.looseObject({ type: z.string() })),
);
const messageRecord = z.object({
  message: z.object({ id: z.string().nullish(), content: blocks }),
});
const queuedRecord = z.object({ attachment: z.object({ prompt: blocks }) });
const call = z.object({ id: z.string(), name: z.string() });
const result = z.object({ tool_use_id: z.string() });

export const claudeCode: LogReader = {
  matches: (records) =>
    records.some(
      ({ type, message, leafUuid }) =>
        ((type === "user" || type === "assistant") && fieldsOf(message).role === type) ||
        type === "file-history-snapshot" ||
        leafUuid !== undefined,
    ),

  read(entries, reading) {
    const timeline = new Timeline<Fields>();
    let reply: { id: unknown; content: Fields[]; noteCall: (id: string) => void } | undefined;

    const addUser = (content: Fields[], isHarness: boolean): void => {
      if (content.length === 0) return;
      const marked = content.map((block) => markHarness(block, isHarness));
      const text = marked.length === 1 && marked[0]?.type === "text" ? marked[0].text : undefined;
      timeline.add({ role: "user", content: text ?? marked });
    };

    const takeQueued = followQueue(entries);
    for (const [record, entry] of mainThread(entries, reading)) {
      if (record.type === "assistant") {
        const { id, content } = reading.parse(messageRecord, entry).message;
        reading.read(anthropic, { role: "assistant", content }, entry);
        for (const block of forApi(content)) {
          if (!reply || !id || reply.id !== id) {
            const content: Fields[] = [];
            reply = { id, content, noteCall: timeline.add({ role: "assistant", content }) };
          }
          reply.content.push(block);
          if (block.type === "tool_use") reply.noteCall(reading.parse(call, entry, block).id);
        }
      } else if (record.type === "user") {
        const content = forApi(reading.parse(messageRecord, entry).message.content);
        reading.read(anthropic, { role: "user", content }, entry);
        for (const block of content.filter(isResult)) {
          timeline.addResult(reading.parse(result, entry, block).tool_use_id, block);
        }
        const rest = content.filter((block) => !isResult(block));
        addUser(rest, isFromHarness(record));
      } else if (record.type === "attachment") {
        const attachment = fieldsOf(record.attachment);
        const type = stringOf(attachment.type);
        if (type === "queued_command") {
          const { prompt } = reading.parse(queuedRecord, entry).attachment;
          addUser(forApi(prompt), isFromHarness(attachment));
        } else if (!REMINDERS.has(type)) {
          reading.tally("Left out context that Claude Code attached", type.slice(0, 40));
        }
      } else if (record.type === "queue-operation") {
        const text = takeQueued(record);
        if (text) addUser(forApi([{ type: "text", text }]), false);
      } else if (!BOOKKEEPING.has(stringOf(record.type))) {
        reading.unknown("record", record.type);
      }
    }
    const messages = timeline.messages((content) => [{ role: "user", content }]);
    return { format: anthropic, messages };
  },
};

function isResult(block: Fields): boolean {
  return block.type === "tool_result";
}

function markHarness(block: Fields, isHarness: boolean): Fields {
  const { text } = block;
  if (typeof text !== "string") return block;
  const isMarked = isHarness || /^\[Request interrupted[^\]\n]*\]\s*$/.test(text);
  return isMarked ? { ...block, text: harnessUnlessTagged(text) } : block;
}

function forApi(content: Fields[]): Fields[] {
  return content.flatMap((block): Fields[] => {
    if (typeof block.text === "string" && !block.text.trim()) return [];
    // The API refuses a reference to a tool that the request lacks, and the log has no tools.
    if (block.type === "tool_reference") {
      return [{ type: "text", text: `[tool loaded: ${stringOf(block.tool_name)}]` }];
    }
    const fields = BLOCK_FIELDS.get(stringOf(block.type));
    const kept = fields ? pick(block, fields) : block;
    if (isResult(kept) && Array.isArray(kept.content)) {
      kept.content = forApi(kept.content.map(fieldsOf));
    }
    return [kept];
  });
}
