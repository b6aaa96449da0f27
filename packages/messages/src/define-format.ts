import { adapt } from "./adapt.js";
import type { Dialect } from "./adapt-parts.js";
import { readAll } from "./errors.js";
import { readAs, type Fields } from "./fields.js";
import type { Format, Problem } from "./format.js";
import type { Family, Message } from "./message.js";
import { isAnswer, pairingProblems } from "./pairing.js";

/** What one of the built-in formats has to say. All else is the same for the five. */
interface Definition<Wire> extends Dialect {
  family?: Family;
  read: (wire: Fields) => Message;
  /** Writes a message that the format read itself, or that `adapt` has fitted to it. */
  write: (message: Message, isOwn: boolean) => unknown[];
  /** The API's problems, given those of pairing. */
  check: (pairing: Problem[], messages: Message[], wire: readonly Wire[]) => Problem[];
  mend?: (messages: readonly Wire[]) => Wire[];
}

export function defineFormat<Wire, Written>(definition: Definition<Wire>): Format<Wire, Written> {
  const { name, family, results, mend } = definition;

  function read(wire: Wire): Message {
    const message = readAs(name, wire, definition.read);
    // Even with nothing left over, the entry says that the message is to be written back as it is.
    const notes = ((message.native ??= {})[name] ??= {});
    if (message.parts.length === 0) notes.empty = true;
    else if (message.role === "user" && message.parts.every(isAnswer)) message.role = "tool";
    return message;
  }

  function write(messages: readonly Message[]): Written[] {
    return adapt(messages, definition).flatMap((message) => {
      const notes = message.native?.[name];
      if (message.parts.length === 0 && !notes?.empty) return [];
      return definition.write(message, notes !== undefined) as Written[];
    });
  }

  function check(wire: readonly Wire[]): Problem[] {
    const messages = readAll(read, wire);
    return definition
      .check(pairingProblems(messages, results), messages, wire)
      .sort((a, b) => a.index - b.index);
  }

  return { name, ...(family && { family }), results, read, write, check, ...(mend && { mend }) };
}

/** One problem for each message that `isAtFault`. */
export function flag<M>(
  messages: readonly M[],
  code: string,
  detail: string,
  isAtFault: (message: M, index: number) => boolean,
): Problem[] {
  const problems: Problem[] = [];
  messages.forEach((message, index) => {
    if (isAtFault(message, index)) problems.push({ code, index, detail });
  });
  return problems;
}

export function emptyMessages<M>(
  messages: readonly M[],
  isEmpty: (message: M, index: number) => boolean,
): Problem[] {
  return flag(messages, "empty-message", "A message has no content.", isEmpty);
}
