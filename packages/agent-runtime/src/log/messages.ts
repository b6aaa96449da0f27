import type { Message, ToolCallPart, ToolResultPart } from "@windrow/messages";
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
    if (event.type !== "result") return "message" in event ? [event.message] : [];
    const { message, whole: output, leftOut } = event;
    const [part] = message.parts as [ToolResultPart];
    const attachments = leftOut && [...(part.attachments ?? []), ...leftOut];
    const parts = [{ ...part, ...(output && { output }), ...(attachments && { attachments }) }];
    return [{ ...message, parts }];
  });
}
