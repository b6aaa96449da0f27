import * as z from "zod";
import { Chat, content, functionCall } from "../chat.js";
import { isTagged } from "../marks.js";
import { stringOf, type LogReader } from "../reading.js";

/** How the interactive agent passes on what its user typed. */
const FROM_USER =
  /^(The user added a new task|Interrupted by user|Command not executed\. The user)/;

const message = z.object({
  role: z.string(),
  content,
  reasoning_content: z.unknown().optional(),
  tool_calls: z.array(functionCall).nullish(),
});
const result = z.object({ tool_call_id: z.string() });

export const miniSweAgent: LogReader = {
  lists: ["messages"],
  matches: (records, { trajectory_format }) =>
    stringOf(trajectory_format).startsWith("mini-swe-agent") ||
    records.some(({ role, extra }) => role === "exit" && extra),

  read(entries, reading) {
    const chat = new Chat(reading);
    let replied = false;

    for (const entry of entries) {
      const { role, content, tool_calls, reasoning_content } = reading.parse(message, entry);
      if (role === "system") {
        chat.system(content);
      } else if (role === "assistant") {
        chat.reasoning(reasoning_content);
        chat.reply(content, tool_calls ?? []);
        replied = true;
      } else if (role === "tool") {
        chat.result(reading.parse(result, entry).tool_call_id, content);
      } else if (role === "exit") {
        // The command that submits the work gets no result but this.
        chat.result(undefined, content);
      } else if (role === "user") {
        // After the task, this role carries commands' output and the agent's own complaints.
        const text = stringOf(Array.isArray(content) ? content[0]?.text : content);
        chat[!replied || FROM_USER.test(text) || isTagged(text) ? "user" : "harness"](content);
      } else {
        reading.unknown("record", role);
      }
    }
    return chat.conversation();
  },
};
