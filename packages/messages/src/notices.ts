// All the text that this package adds to a conversation. It starts with "[windrow:", so that
// compaction does not take it for the user's words.
import type { Message, TextPart, ToolCallPart, ToolResultPart } from "./message.js";

export function notice(text: string): TextPart {
  return { type: "text", text: `[windrow: ${text}]` };
}

/** Stands before a conversation that would otherwise open with the assistant. */
export function openingTurn(): Message {
  return { role: "user", parts: [notice("the conversation starts here")] };
}

export function missingResult({ id, name }: ToolCallPart): ToolResultPart {
  const output = notice("no result was recorded for this call").text;
  return { type: "tool-result", id, name, output, isError: true };
}
