import * as z from "zod";
import { Chat, content } from "./chat.js";
import { isTagged } from "./marks.js";
import { stringOf, type LogReader } from "./reading.js";

/** How the interactive agent passes on what its user typed. */
const FROM_USER =
  /^(The user added a new task|Interrupted by user|Command not executed\. The user)/;

const toolCall = z.object({
  id: z.string(),
  function: z.object({ name: z.string(), arguments: z.unknown() }),
});
const message = z.object({
  role: z.string(),
  content,
  reasoning_content: z.unknown().optional(),
  tool_calls: z.array(toolCall).nullish(),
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
    let waiting = new Set<string>();

    for (const entry of entries) {
      const { role, content, tool_calls, reasoning_content } = reading.parse(message, entry);
      if (role === "system") {
        chat.system(content);
      } else if (role === "assistant") {
        const calls = (tool_calls ?? []).map(({ id, function: { name, arguments: input } }) => ({
          id,
          name,
          input,
        }));
        chat.reasoning(reasoning_content);
        chat.reply(content, calls);
        replied = true;
        waiting = new Set(calls.map(({ id }) => id));
      } else if (role === "tool") {
        const { tool_call_id } = reading.parse(result, entry);
        chat.result(tool_call_id, content);
        waiting.delete(tool_call_id);
      } else if (role === "exit") {
        // The command that submits the work gets no result but this.
        const [id] = waiting;
        if (id) chat.result(id, content);
        else chat.harness(content);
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
