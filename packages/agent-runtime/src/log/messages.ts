import type { Message, Part, ToolCallPart, ToolResultPart } from "@windrow/messages";
import type { LogEvent } from "./events.js";

export function textOf({ parts }: Message): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** The calls that we owe a result. */
export function callsOf({ parts }: Message): ToolCallPart[] {
  return parts.filter((part) => part.type === "tool-call").filter((call) => !call.providerExecuted);
}

export type Result = Pick<ToolResultPart, "output" | "isError" | "attachments">;

/** Each result is a message of its own, so that one can be pinned without the others. */
export function resultMessage({ id, name }: ToolCallPart, result: Result): Message {
  return { role: "tool", parts: [{ type: "tool-result", id, name, ...result }] };
}

/** What was said in `events`, in their order, with nothing clipped or folded. */
export function originalMessages(events: readonly LogEvent[]): Message[] {
  return events.flatMap((event) => {
    if (event.type === "import") return event.messages;
    if (event.type !== "result" || event.whole === undefined) {
      return "message" in event ? [event.message] : [];
    }
    const { message, whole: output } = event;
    return [{ ...message, parts: message.parts.map((part) => ({ ...part, output })) }];
  });
}

const REFUSED_ATTACHMENT = "[An attachment is left out here, because the provider refused it.]";

export function hasAttachments({ parts }: Message): boolean {
  return parts.some(
    (part) => part.type === "media" || (part.type === "tool-result" && !!part.attachments?.length),
  );
}

/** `messages` with a notice in place of each attachment from the index `from` on. */
export function withoutAttachments(messages: Message[], from = Infinity): Message[] {
  if (from >= messages.length) return messages;
  const bare = (part: Part): Part => {
    if (part.type === "media")
      return { type: "text", text: `<harness>${REFUSED_ATTACHMENT}</harness>` };
    if (part.type !== "tool-result" || !part.attachments?.length) return part;
    const { attachments, ...result } = part;
    return { ...result, output: `${part.output}\n${REFUSED_ATTACHMENT}` };
  };
  return messages.map((message, index) =>
    index >= from && hasAttachments(message)
      ? { ...message, parts: message.parts.map(bare) }
      : message,
  );
}
