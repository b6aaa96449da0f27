import { pruneMessages, type ModelMessage, type ToolCallPart } from "ai";
import type { ChatCall, ChatMessage } from "../chat.js";
import { roomIn, type Contender } from "./contender.js";

/** `pruneMessages` knows no token limit, so this searches for the most calls that it can keep. */
export function aiSdkPrune(): Contender {
  return (setup) => (turns) => {
    const messages = turns.map(toModelMessage);
    const keeping = (last: number): ChatMessage[] =>
      pruneMessages({ messages, toolCalls: `before-last-${last}-messages` }).map(toChat);

    let [low, high] = [1, messages.length];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (setup.count.messages(keeping(middle)) <= roomIn(setup)) low = middle;
      else high = middle - 1;
    }
    return Promise.resolve([...setup.system, ...keeping(low)]);
  };
}

function toModelMessage(message: ChatMessage): ModelMessage {
  const { role, content, tool_calls, tool_call_id: toolCallId = "" } = message;
  if (role === "tool") {
    const output = { type: "text" as const, value: content };
    return { role, content: [{ type: "tool-result", toolCallId, toolName: "tool", output }] };
  }
  if (!tool_calls) return { role, content };
  const calls = tool_calls.map(({ id, function: call }): ToolCallPart => ({
    type: "tool-call",
    toolCallId: id,
    toolName: call.name,
    input: JSON.parse(call.arguments),
  }));
  const text = content ? [{ type: "text" as const, text: content }] : [];
  return { role: "assistant", content: [...text, ...calls] };
}

function toChat({ role, content }: ModelMessage): ChatMessage {
  if (typeof content === "string") return { role, content };
  let text = "";
  const calls: ChatCall[] = [];
  for (const part of content) {
    if (part.type === "tool-result" && part.output.type === "text") {
      return { role, content: part.output.value, tool_call_id: part.toolCallId };
    }
    if (part.type === "text") text += part.text;
    if (part.type === "tool-call") {
      const call = { name: part.toolName, arguments: JSON.stringify(part.input) };
      calls.push({ id: part.toolCallId, type: "function", function: call });
    }
  }
  return { role, content: text, ...(calls.length > 0 && { tool_calls: calls }) };
}
