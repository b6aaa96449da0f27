import type { Message, Part } from "@windrow/messages";
import type { Call } from "./call-shape.js";
import { spelledCall } from "./spelled-call.js";
import { isObservation, isResultHeading } from "./user-text.js";

/**
 * The call that each result among `messages` answers. A user-role text counts as a result where it
 * is what came of a call that the reply before it spelled out.
 */
export function callsByResult(messages: readonly Message[]): Map<Part, Call> {
  const calls = new Map<Part, Call>();
  // A list for each id, since some APIs leave ids empty or use them again.
  const waiting = new Map<string, Call[]>();
  let reply: string | undefined;
  for (const { role, parts } of messages) {
    let isHeaded = false;
    for (const part of parts) {
      if (part.type === "tool") calls.set(part, part);
      if (part.type === "tool-call") {
        if (!waiting.get(part.id)?.push(part)) waiting.set(part.id, [part]);
      }
      const id = part.type === "opaque" ? part.callId : part.type === "tool-result" && part.id;
      const call = typeof id === "string" && waiting.get(id)?.shift();
      if (call) calls.set(part, call);
      if (part.type !== "text") continue;
      if (role === "user" && reply && (isHeaded || isObservation(part.text))) {
        isHeaded = part !== parts.at(-1) && isResultHeading(part.text);
        if (isHeaded) continue;
        const spelled = spelledCall(reply);
        if (spelled) calls.set(part, spelled);
      }
      reply = role === "assistant" ? part.text : undefined;
    }
  }
  return calls;
}
