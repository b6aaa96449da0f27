import * as z from "zod";
import { Chat, content } from "../chat.js";
import { encode, fieldsOf, numberOf, stringOf, type LogReader } from "../reading.js";

const BOOKKEEPING = new Set(
  `CondensationRequest ConversationStateUpdateEvent LLMCompletionLogEvent PauseEvent
  TokenEvent`.split(/\s+/),
);

const anyEvent = z.looseObject({});
const systemEvent = z.object({ system_prompt: z.object({ text: z.string() }) });
const messageEvent = z.object({ llm_message: z.object({ role: z.string(), content }) });
const actionEvent = z.object({
  tool_call_id: z.string(),
  tool_name: z.string(),
  thought: content,
  llm_response_id: z.string().nullish(),
});
const observationEvent = z.object({
  tool_call_id: z.string(),
  observation: z.looseObject({ content, output: content, is_error: z.boolean().nullish() }),
});
const failureEvent = z.object({
  tool_call_id: z.string(),
  error: content,
  rejection_reason: content,
});
const summaryEvent = z.object({ summary: content });

/** OpenHands from version 1, whose events each name their `kind`. */
export const openhandsSdk: LogReader = {
  lists: ["history", "events", "items"],
  matches: (records) =>
    records.some(({ kind }) => kind === "MessageEvent" || kind === "ActionEvent"),

  read(entries, reading) {
    const chat = new Chat(reading);
    for (const entry of entries) {
      const event = reading.parse(anyEvent, entry);
      switch (event.kind) {
        case "SystemPromptEvent":
          chat.system(reading.parse(systemEvent, entry).system_prompt.text);
          reading.leaveOut("tool definitions", [event.tools ?? []].flat().length);
          break;
        case "MessageEvent": {
          const { role, content } = reading.parse(messageEvent, entry).llm_message;
          if (role === "assistant") chat.reply(content);
          else chat[event.source === "user" ? "user" : "harness"](content);
          break;
        }
        case "ActionEvent": {
          const action = reading.parse(actionEvent, entry);
          const made = fieldsOf(event.tool_call);
          const input = made.arguments ?? fieldsOf(made.function).arguments ?? event.action;
          const call = { id: action.tool_call_id, name: action.tool_name, input };
          chat.reasoning(event.reasoning_content);
          chat.reply(action.thought, [call], action.llm_response_id ?? undefined);
          break;
        }
        case "ObservationEvent": {
          const { tool_call_id, observation: seen } = reading.parse(observationEvent, entry);
          const outcome = { exitCode: numberOf(seen.exit_code), isError: seen.is_error };
          chat.result(tool_call_id, seen.content ?? seen.output ?? encode(seen), outcome);
          break;
        }
        case "AgentErrorEvent":
        case "UserRejectObservation": {
          const { tool_call_id, error, rejection_reason } = reading.parse(failureEvent, entry);
          chat.result(tool_call_id, error ?? rejection_reason, { isError: true });
          break;
        }
        case "Condensation":
          chat.harness(reading.parse(summaryEvent, entry).summary);
          break;
        default:
          if (!BOOKKEEPING.has(stringOf(event.kind))) reading.unknown("record", event.kind);
      }
    }
    return chat.conversation();
  },
};
