import type { Message, Part } from "@windrow/messages";
import { findMark } from "./harnesses.js";
import { spelledCall, type Call } from "./spelled-call.js";
import { isSurelyResult, resultMark } from "./user-text.js";

const UNNAMED: Call = { name: "tool", input: "" };

/**
 * The call that each result among `messages` answers. A user-role text counts as a result where the
 * reply before it spelled out a call, or made one that has no other result.
 */
export function callsByResult(messages: readonly Message[]): Map<Part, Call> {
  const calls = new Map<Part, Call>();
  // A list for each id, since some APIs leave ids empty or use them again.
  const waiting = new Map<string, Call[]>();
  let standIns: Part[] = [];
  let reply: string | undefined;

  function callBefore(text: string, tool: string | undefined): Call | undefined {
    const index = standIns.findIndex(
      (part) => (tool ?? calls.get(part)?.name) === calls.get(part)?.name,
    );
    const [standIn] = index === -1 ? [] : standIns.splice(index, 1);
    const made = standIn && calls.get(standIn);
    if (standIn) calls.delete(standIn);
    if (made || reply === undefined) return made;
    return (
      spelledCall(reply) ??
      (isSurelyResult(text) ? { ...UNNAMED, name: tool ?? UNNAMED.name } : undefined)
    );
  }

  for (const { role, parts } of messages) {
    if (role === "assistant") [standIns, reply] = [[], ""];
    // A heading can be a text of its own, with the result in the next.
    let headed: Call | undefined;
    for (const part of parts) {
      if (part.type === "tool") calls.set(part, part);
      if (part.type === "tool-call" && !waiting.get(part.id)?.push(part))
        waiting.set(part.id, [part]);
      const id = part.type === "opaque" ? part.callId : part.type === "tool-result" && part.id;
      const call = typeof id === "string" ? waiting.get(id)?.[0] : undefined;
      if (call) calls.set(part, call);
      if (call && !(part.type === "tool-result" && part.interim))
        waiting.get(id as string)?.shift();
      if (call && part.type === "tool-result" && findMark("lost", part.output)) standIns.push(part);
      if (part.type !== "text") continue;
      if (role === "assistant") reply += part.text;
      if (role !== "user") continue;

      const mark = headed ? undefined : resultMark(part.text);
      const answered: Call | undefined = headed ?? (mark && callBefore(part.text, mark.tool));
      headed = mark?.rest === "" && part !== parts.at(-1) ? answered : undefined;
      if (answered && !headed) calls.set(part, answered);
    }
    if (role === "user" && parts.some(({ type }) => type === "text")) reply = undefined;
  }
  return calls;
}
