// All the text that this package adds to a conversation. It starts with "[windrow:", so that
// compaction does not take it for the user's words.
import type { Message, TextPart, ToolCallPart, ToolResultPart } from "./message.js";

export function notice(text: string): TextPart {
  return { type: "text", text: `[windrow: ${text}]` };
}

/** Stands where an API needs a user's turn and there was none. */
export function fillerTurn(): Message {
  return { role: "user", parts: [notice("the user said nothing here")] };
}

export function missingResult({ id, name }: ToolCallPart): ToolResultPart {
  const output = notice("no result was recorded for this call").text;
  return { type: "tool-result", id, name, output, isError: true };
}
