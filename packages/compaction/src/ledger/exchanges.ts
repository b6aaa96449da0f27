import type { Message, Part } from "@windrow/messages";
import type { Call } from "./call-shape.js";
import { fencedCommand } from "./shell.js";
import { isObservation } from "./user-text.js";

/**
 * The call that each result among `messages` answers. A user-role text counts as a result where it
 * is what the command in the reply before it printed.
 */
export function callsByResult(messages: readonly Message[]): Map<Part, Call> {
  const calls = new Map<Part, Call>();
  // A list for each id, since some APIs leave ids empty or use them again.
  const waiting = new Map<string, Call[]>();
  let reply: string | undefined;
  for (const { role, parts } of messages) {
    for (const part of parts) {
      if (part.type === "tool") calls.set(part, part);
      if (part.type === "tool-call") {
        if (!waiting.get(part.id)?.push(part)) waiting.set(part.id, [part]);
      }
      const call = part.type === "tool-result" && waiting.get(part.id)?.shift();
      if (call) calls.set(part, call);
      if (part.type !== "text") continue;
      const command = role === "user" && reply && isObservation(part.text) && fencedCommand(reply);
      if (command) calls.set(part, { name: "shell", input: JSON.stringify({ command }) });
      reply = role === "assistant" ? part.text : undefined;
    }
  }
  return calls;
}
