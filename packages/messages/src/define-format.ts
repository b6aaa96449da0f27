import { adapt } from "./adapt.js";
import type { Dialect } from "./adapt-parts.js";
import { repeatedIds, withUniqueIds } from "./call-ids.js";
import { readAll } from "./errors.js";
import { readAs } from "./fields.js";
import type { Format, Problem, RequestLayout } from "./format.js";
import type { Family, Message } from "./message.js";
import { isAnswer, pairingProblems } from "./pairing.js";

/** What one API's format has to say. Conversion from the other APIs is the same for all. */
export interface FormatDefinition<Wire> extends Dialect {
  family?: Family;
  /** Whether a call's id may not come again in a later round. */
  uniqueIds?: boolean;
  /** Returns a new message. What it has no field for can be kept in `native`, under `name`. */
  read: (wire: Record<string, unknown>) => Message;
  /** Writes a message that the format read itself (`isOwn`), or one that has been fitted to it. */
  write: (message: Message, isOwn: boolean) => unknown[];
  /** The API's problems, given those of pairing, which are the default. */
  check?: (pairing: Problem[], messages: Message[], wire: readonly Wire[]) => Problem[];
  mend?: (messages: readonly Wire[]) => Wire[];
  request?: RequestLayout;
}

/** Makes a format whose `write` also takes messages that were read from any other API. */
export function defineFormat<Wire, Written = Wire>(
  definition: FormatDefinition<Wire>,
): Format<Wire, Written> {
  const { name, family, results, uniqueIds, request } = definition;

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
    const pairing = pairingProblems(messages, results);
    return [
      ...(definition.check?.(pairing, messages, wire) ?? pairing),
      ...(uniqueIds ? repeatedIds(messages) : []),
    ].sort((a, b) => a.index - b.index);
  }

  function mend(given: readonly Wire[]): Wire[] {
    const wire = definition.mend?.(given) ?? [...given];
    if (!uniqueIds) return wire;
    const messages = readAll(read, wire);
    return withUniqueIds(messages).flatMap((message, index) =>
      message === messages[index]
        ? wire.slice(index, index + 1)
        : (write([message]) as unknown as Wire[]),
    );
  }

  const optional = { ...(family && { family }), ...(request && { request }) };
  return { name, results, read, write, check, mend, ...optional };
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
