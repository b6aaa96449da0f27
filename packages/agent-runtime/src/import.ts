import { repairSequence, windrow, type Format, type Message } from "@windrow/messages";
import * as z from "zod";
import { AgentError, check, messageOf } from "./errors.js";
import type { Log } from "./log/log.js";
import { callsOf, resultMessage } from "./log/messages.js";
import { OUTCOME_UNKNOWN } from "./log/state.js";
import { mediaPart } from "./schemas.js";

export interface ImportOptions<Wire> {
  /** Such as `openaiChat` of `@windrow/messages`. Default: Windrow's own `Message`. */
  format?: Pick<Format<Wire, unknown>, "read"> | undefined;
}

/** Makes `history` the start of a conversation that has no events yet. */
export async function importHistory<Wire>(
  log: Log,
  history: readonly Wire[],
  { format }: ImportOptions<Wire>,
): Promise<void> {
  check(z.array(z.unknown(), "must be a list of messages"), history, "messages");
  const read = history.map((wire, index) => {
    try {
      const message = windrow.read(format ? format.read(wire) : (wire as Message));
      const parts = message.parts.flatMap((part) =>
        part.type === "tool-result" ? (part.attachments ?? []) : part,
      );
      for (const part of parts) if (part.type === "media") check(mediaPart, part, "attachment");
      return message;
    } catch (cause) {
      const advice = format ? "" : " For a provider's messages, give their format.";
      const fault = `messages.${index}: ${messageOf(cause)}${advice}`;
      throw new AgentError("invalid_input", fault, { cause });
    }
  });
  // The agent has a system prompt of its own.
  const start = read.findIndex(({ role }) => role !== "system");
  const messages = start < 0 ? [] : answered(repairSequence(windrow, read.slice(start)).messages);
  await log.append(() => {
    if (log.length === 0) return messages.length > 0 ? { type: "import", messages } : undefined;
    const name = JSON.stringify(log.ref.conversationId);
    throw new AgentError("invalid_input", `Conversation ${name} has begun. Import into a new one.`);
  });
}

/** A last call that has no result may have run elsewhere, so it is not run here. */
function answered(messages: Message[]): Message[] {
  const tail = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
  const open = new Map<string, Message>();
  for (const message of tail) {
    for (const call of callsOf(message)) {
      open.set(call.id, resultMessage(call, { output: OUTCOME_UNKNOWN, isError: true }));
    }
    for (const part of message.parts) if (part.type === "tool-result") open.delete(part.id);
  }
  return [...messages, ...open.values()];
}
