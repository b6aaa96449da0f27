import * as z from "zod";
import { openaiResponses } from "../../index.js";
import type { Place } from "../log-error.js";
import { harness, isTagged } from "../marks.js";
import {
  encode,
  fieldsOf,
  numberOf,
  stringOf,
  isFields,
  pick,
  type Fields,
  type LogReader,
} from "../reading.js";

/** Records that hold no conversation, or repeat it. */
const BOOKKEEPING = new Set(["event_msg", "turn_context", "world_state", "ghost_snapshot"]);

/** What the Responses API takes of each item, beside its `type` and `id`. */
const ITEM_FIELDS = new Map([
  ["message", ["role", "content", "phase"]],
  ["reasoning", ["summary", "content", "encrypted_content"]],
  ["function_call", ["call_id", "name", "namespace", "arguments"]],
  ["function_call_output", ["call_id", "output"]],
  ["custom_tool_call", ["call_id", "name", "namespace", "input"]],
  ["custom_tool_call_output", ["call_id", "output"]],
  ["local_shell_call", ["call_id", "status", "action"]],
  ["web_search_call", ["status", "action"]],
  ["tool_search_call", ["call_id", "status", "execution", "arguments"]],
  ["tool_search_output", ["call_id", "status", "execution", "tools"]],
  ["image_generation_call", ["status", "result"]],
  ["compaction", ["encrypted_content"]],
]);

const INJECTED = /^(# AGENTS\.md instructions|Another language model started to solve this)/;

const anyRecord = z.looseObject({});
const payloadRecord = z.object({ payload: z.looseObject({}) });

export const codex: LogReader = {
  matches: (records) =>
    records.some(
      ({ type, payload, record_type }) =>
        (isFields(payload) && (type === "session_meta" || type === "response_item")) ||
        record_type === "state",
    ),

  read(entries, reading) {
    const messages: Fields[] = [];
    const turnStarts: number[] = [];
    let system: unknown;

    const add = (item: Fields, place: Place): void => {
      const fields = ITEM_FIELDS.get(stringOf(item.type));
      if (!fields) {
        if (!BOOKKEEPING.has(stringOf(item.type))) reading.unknown("record", item.type);
        return;
      }
      const kept = pick(item, ["type", "id", ...fields]);
      if (isFields(kept.output)) kept.output = kept.output.content ?? encode(kept.output);
      if (kept.role === "user" && Array.isArray(kept.content)) {
        const parts = (kept.content = kept.content.map(markInjected));
        if (parts.some(isTyped)) turnStarts.push(messages.length);
      }
      reading.read(openaiResponses, kept, place);
      messages.push(kept);
    };

    for (const entry of entries) {
      const record = reading.parse(anyRecord, entry);
      const payload = fieldsOf(record.payload);
      if (record.type === "response_item") {
        add(reading.parse(payloadRecord, entry).payload, entry);
      } else if (record.type === "session_meta") {
        system ??= fieldsOf(payload.base_instructions).text ?? payload.base_instructions;
      } else if (record.type === "compacted") {
        const { message, replacement_history: history } = payload;
        // The replacement repeats earlier messages, unless the file starts here.
        if (messages.length === 0 && Array.isArray(history)) {
          for (const item of history) add(fieldsOf(item), entry);
        } else if (typeof message === "string" && message.trim()) {
          const content = [{ type: "input_text", text: harness(message) }];
          add({ type: "message", role: "user", content }, entry);
        }
      } else if (payload.type === "thread_rolled_back" && numberOf(payload.num_turns) > 0) {
        const [start = messages.length] = turnStarts.splice(-numberOf(payload.num_turns));
        reading.leaveOut("messages that the user took back", messages.splice(start).length);
      } else if (!isEarlyBookkeeping(record)) {
        // Early versions wrote items with no envelope.
        add(record, entry);
      }
    }
    return { format: openaiResponses, messages, ...(typeof system === "string" && { system }) };
  },
};

function isEarlyBookkeeping({ type, record_type, id, timestamp }: Fields): boolean {
  return type === undefined && (record_type === "state" || Boolean(id && timestamp));
}

function markInjected(part: unknown): unknown {
  const { text } = fieldsOf(part);
  return typeof text === "string" && INJECTED.test(text)
    ? { ...fieldsOf(part), text: harness(text) }
    : part;
}

function isTyped(part: unknown): boolean {
  const { text } = fieldsOf(part);
  return typeof text !== "string" || !isTagged(text);
}
