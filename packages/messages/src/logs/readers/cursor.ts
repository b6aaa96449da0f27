import * as z from "zod";
import { Chat } from "../chat.js";
import { fieldsOf, stringOf, type Fields, type LogReader } from "../reading.js";
import { blocks } from "../turns.js";

const [OPENING, CLOSING] = ["<user_query>", "</user_query>"];

const record = z.object({ role: z.string(), message: z.object({ content: blocks }) });
const call = z.object({ name: z.string(), input: z.unknown().optional() });

/** Cursor's agent transcripts, which record calls without their ids or results. */
export const cursor: LogReader = {
  matches: (records) =>
    records.some(
      ({ type, role, message }) =>
        !type && (role === "user" || role === "assistant") && fieldsOf(message).content,
    ),

  read(entries, reading) {
    const chat = new Chat(reading);
    for (const entry of entries) {
      const { type, role } = fieldsOf(entry.value);
      if (role !== "user" && role !== "assistant") {
        if (type !== "turn_ended") reading.unknown("record", type ?? role);
        continue;
      }
      const { content } = reading.parse(record, entry).message;
      const said = content.filter(({ type }) => type !== "tool_use");
      if (role === "assistant") {
        const calls = content.filter(({ type }) => type === "tool_use");
        chat.reply(
          said.map((block) => ({ ...block, ...withoutReasoning(block) })),
          calls.map((block) => reading.parse(call, entry, block)),
        );
        chat.closeCalls();
        continue;
      }

      // Cursor puts what the user typed in a tag, and open files, rules and the time around it.
      const text = said.map((block) => stringOf(block.text)).join("\n");
      const [start, end] = [text.indexOf(OPENING), text.lastIndexOf(CLOSING)];
      if (start < 0 || end < start) {
        chat.user(said);
      } else {
        const typed = { type: "text", text: text.slice(start + OPENING.length, end).trim() };
        chat.harness((text.slice(0, start) + text.slice(end + CLOSING.length)).trim());
        chat.user([typed, ...said.filter((block) => block.text === undefined)]);
      }
    }
    return chat.conversation();
  },
};

/** Cursor ends a reply with this word in place of the model's reasoning. The model did not say it. */
function withoutReasoning({ text }: Fields): Fields {
  return typeof text === "string"
    ? { text: text.replace(/(?:^|\n)\[REDACTED\]$/, "").trimEnd() }
    : {};
}
