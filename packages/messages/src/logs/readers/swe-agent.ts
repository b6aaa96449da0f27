import * as z from "zod";
import { Chat, content, functionCall } from "../chat.js";
import { listFields, stringOf, type LogReader } from "../reading.js";

const message = z.object({
  role: z.string(),
  content,
  agent: z.string().nullish(),
  is_demo: z.boolean().nullish(),
  thought: z.string().nullish(),
  action: z.string().nullish(),
  tool_calls: z.array(functionCall).nullish(),
  tool_call_ids: z.array(z.string()).nullish(),
});

/** SWE-agent's `.traj` files. */
export const sweAgent: LogReader = {
  lists: ["history"],
  matches: (records, { trajectory, environment }) =>
    records.some(
      ({ role, agent, message_type, tool_call_ids, action }) =>
        role &&
        ((Array.isArray(trajectory) && environment) ||
          (agent && (message_type || tool_call_ids || action))),
    ),

  read(entries, reading, document) {
    const chat = new Chat(reading);
    let mainAgent: string | null | undefined;
    let hasReplied = false;
    let unansweredAction: string | undefined;

    for (const entry of entries) {
      const { role, content, agent, is_demo, thought, action, tool_calls, tool_call_ids } =
        reading.parse(message, entry);
      mainAgent ??= agent;
      unansweredAction = undefined;
      if (is_demo) {
        chat.harness(content);
      } else if (agent && agent !== mainAgent) {
        reading.leaveOut("records of subagents");
      } else if (role === "system") {
        chat.system(content);
      } else if (role === "assistant") {
        // Without function calling, the command is written in the reply and its output is a user turn.
        const command = action?.trim();
        if (tool_calls?.length || !command) chat.reply(content, tool_calls ?? []);
        else chat.reply(thought ?? content, [{ name: "bash", input: { command } }]);
        hasReplied = true;
        unansweredAction = command;
      } else if (role === "user" && !hasReplied) {
        chat.user(content);
      } else if (role === "user" || role === "tool") {
        chat.result(tool_call_ids?.[0], content);
      } else {
        reading.unknown("record", role);
      }
    }

    // The history stops at the last command. Its output is in the list of steps.
    const { action, observation } = listFields(document.trajectory).at(-1) ?? {};
    if (unansweredAction && stringOf(action).trim() === unansweredAction) {
      chat.result(undefined, stringOf(observation));
    }
    return chat.conversation();
  },
};
