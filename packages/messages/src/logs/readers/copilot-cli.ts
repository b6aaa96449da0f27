import * as z from "zod";
import { Chat, type Content } from "../chat.js";
import { encode, fieldsOf, isFields, listFields, stringOf } from "../reading.js";
import type { Fields, LogReader } from "../reading.js";

/** Families of events that, but for those read below, hold no conversation or repeat it. */
const BOOKKEEPING =
  /^(?:abort$|result$|(?:assistant|command|elicitation|exit_plan_mode|external_tool|hook|mcp|model|permission|session|subagent|tool|tool_search|user_input|workflow)\.)/;

const said = z.object({ data: z.object({ content: z.string() }) });
const request = z.object({
  toolCallId: z.string(),
  name: z.string(),
  arguments: z.unknown().optional(),
});
const reply = z.object({
  data: z.object({ content: z.string().nullish(), toolRequests: z.array(request).nullish() }),
});
const completion = z.object({ data: z.object({ toolCallId: z.string() }) });

/** GitHub Copilot CLI's `events.jsonl`. */
export const copilotCli: LogReader = {
  matches: (records) =>
    records.some(
      ({ type, data }) =>
        (type === "user.message" || type === "assistant.message") && isFields(data),
    ),

  read(entries, reading) {
    const chat = new Chat(reading);
    const sources = new Set(entries.map(({ value }) => fieldsOf(fieldsOf(value).data).source));
    let system: string | undefined;

    for (const entry of entries) {
      const { type, agentId, ephemeral, data: fields } = fieldsOf(entry.value);
      const data = fieldsOf(fields);
      if (ephemeral) continue;
      if (agentId || data.parentToolCallId) {
        reading.leaveOut("records of subagents");
      } else if (type === "user.message") {
        const content = withFiles(reading.parse(said, entry).data.content, data.attachments);
        const isInjected = /^(?:skill|agent|system)\b/.test(stringOf(data.source));
        chat[isInjected || data.isAutopilotContinuation ? "harness" : "user"](content);
      } else if (type === "assistant.message") {
        const { content, toolRequests } = reading.parse(reply, entry).data;
        chat.reasoning(data.reasoningText);
        chat.reply(
          content,
          toolRequests?.map(({ toolCallId: id, name, arguments: input }) => ({ id, name, input })),
        );
      } else if (type === "tool.execution_complete") {
        const { content, binaryResultsForLlm } = fieldsOf(data.result);
        const text = encode(content ?? fieldsOf(data.error).message ?? data.error);
        const output = withFiles(text, binaryResultsForLlm);
        const outcome = { isError: data.success === false };
        if (data.isUserRequested) chat.harness(output, outcome);
        else chat.result(reading.parse(completion, entry).data.toolCallId, output, outcome);
      } else if (type === "tool.user_requested") {
        chat.harness(`The user ran: ${stringOf(data.toolName)} ${encode(data.arguments)}`);
      } else if (type === "system.message") {
        // The prompt is logged again with each request of the user's.
        const { content } = reading.parse(said, entry).data;
        if (system === undefined) chat.system(content);
        else if (content !== system) reading.leaveOut("later versions of the system prompt");
        system = content;
      } else if (type === "system.notification" || type === "skill.invoked") {
        // Some versions log a skill's text as a message too.
        if (!sources.has(`skill-${stringOf(data.name)}`)) chat.harness(stringOf(data.content));
      } else if (type === "session.compaction_complete") {
        chat.harness(stringOf(data.summaryContent));
      } else if (!BOOKKEEPING.test(stringOf(type))) {
        reading.unknown("record", type);
      }
    }
    return chat.conversation();
  },
};

/** A file whose bytes are not in the record is named. */
function withFiles(text: string, files: unknown): Content {
  const parts = listFields(files).map((file): Fields & { type: string } => {
    const name = stringOf(file.path ?? file.displayName ?? file.url ?? file.mimeType);
    return file.data ? { ...file, type: "file" } : { type: "text", text: `[attached: ${name}]` };
  });
  return [{ type: "text", text }, ...parts];
}
