import * as z from "zod";
import { fieldsOf, listFields, stringOf, type LogReader } from "../reading.js";
import { blocks, Turns } from "../turns.js";

const BOOKKEEPING = new Set(["session_start", "session_end", "todo_state", "agent_turn_outcome"]);

const messageRecord = z.object({
  message: z.object({ role: z.string(), content: blocks, visibility: z.string().nullish() }),
});

/** Factory's Droid. Its records look like pi's, but hold Anthropic's blocks. */
export const droid: LogReader = {
  matches(records) {
    const hasHeader = records.some(({ type }) => type === "session_start");
    return records.some(({ type, message }) => {
      const { role, content } = fieldsOf(message);
      const hasCall = listFields(content).some((block) => block.type === "tool_use");
      return type === "message" && role && (hasHeader || hasCall);
    });
  },

  read(entries, reading) {
    const turns = new Turns(reading);
    for (const entry of entries) {
      const { type, summaryText } = fieldsOf(entry.value);
      if (type === "message") {
        const { role, content, visibility } = reading.parse(messageRecord, entry).message;
        if (visibility === "user_only") continue;
        if (role === "assistant") turns.reply(turns.withoutUnsignedThinking(content), entry);
        else turns.user(content, entry, role !== "user" || visibility === "llm_only");
      } else if (type === "compaction_state") {
        turns.user([{ type: "text", text: stringOf(summaryText) }], entry, true);
      } else if (!BOOKKEEPING.has(stringOf(type))) {
        reading.unknown("record", type);
      }
    }
    return turns.conversation();
  },
};
