import * as z from "zod";
import { Chat, content, type Content } from "../chat.js";
import { fieldsOf, stringOf, type LogReader } from "../reading.js";

const step = z.object({
  source: z.string(),
  message: content,
  reasoning_content: z.unknown().optional(),
  tool_calls: z
    .array(
      z.object({
        tool_call_id: z.string(),
        function_name: z.string(),
        arguments: z.unknown().optional(),
      }),
    )
    .nullish(),
  observation: z
    .object({ results: z.array(z.object({ source_call_id: z.string().nullish(), content })) })
    .nullish(),
});

/** Harbor's Agent Trajectory Interchange Format. */
export const atif: LogReader = {
  lists: ["steps"],
  matches: (records, { schema_version }) =>
    stringOf(schema_version).startsWith("ATIF") || records.some((r) => r.step_id && r.source),

  read(entries, reading, document) {
    const chat = new Chat(reading);
    let started = false;
    for (const entry of entries) {
      const { source, message, reasoning_content, tool_calls, observation } = reading.parse(
        step,
        entry,
      );
      const calls = (tool_calls ?? []).map((call) => ({
        id: call.tool_call_id,
        name: call.function_name,
        input: call.arguments,
      }));

      if (source === "agent") chat.reply(withImageNotes(message), calls);
      else if (source === "user") chat.user(withImageNotes(message));
      else if (source !== "system") reading.unknown("record", source);
      else if (started) chat.harness(withImageNotes(message));
      else chat.system(withImageNotes(message));
      started ||= source !== "system";
      chat.reasoning(reasoning_content);

      const results = observation?.results ?? [];
      // Some agents name no call: they give one result for each, or one for the whole step.
      const named = new Set(results.map((result) => result.source_call_id));
      const unnamed = calls.filter(({ id }) => !named.has(id)).reverse();
      const isShared = results.length === 1 && !results[0]?.source_call_id;
      for (const result of results) {
        const id = result.source_call_id ?? unnamed.pop()?.id;
        if (id) chat.result(id, withImageNotes(result.content));
        else chat.harness(withImageNotes(result.content));
      }
      if (isShared) for (const { id } of unnamed) chat.result(id, "[in the result above]");
    }
    const { subagent_trajectories: subagents } = document;
    if (Array.isArray(subagents)) reading.leaveOut("trajectories of subagents", subagents.length);
    return chat.conversation(fieldsOf(document.agent).tool_definitions);
  },
};

/** An image is a file beside the trajectory, which is named and never opened. */
function withImageNotes(source: Content): Content {
  if (!Array.isArray(source)) return source;
  return source.map((part) => {
    const { path } = fieldsOf(part.source);
    return typeof path === "string" ? { type: "text", text: `[${part.type}: ${path}]` } : part;
  });
}
