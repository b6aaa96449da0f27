// Anthropic and Bedrock refuse two calls with one id, anywhere in a request.
import type { Problem } from "./format.js";
import type { Message, Part } from "./message.js";
import { pair } from "./pairing.js";

/** A new id for each call that repeats one. It depends only on what comes before the call. */
function newIds(messages: readonly Message[]): { index: number; part: Part; id: string }[] {
  const uses = new Map<string, number>();
  const repeats = [];
  for (const [index, { parts }] of messages.entries()) {
    for (const part of parts) {
      if (part.type !== "tool-call" || part.providerExecuted) continue;
      let id = part.id;
      let count = uses.get(id) ?? 0;
      if (count > 0) {
        while (uses.has(id)) id = `${part.id.slice(0, 56)}_${++count}`;
        uses.set(part.id, count);
        repeats.push({ index, part, id });
      }
      uses.set(id, 1);
    }
  }
  return repeats;
}

export function repeatedIds(messages: readonly Message[]): Problem[] {
  const detail = "A tool call has the id of an earlier one.";
  return newIds(messages).map(({ index }) => ({ code: "duplicate-call-id", index, detail }));
}

/** Renames those calls and their results. The other messages stay the same objects. */
export function withUniqueIds(messages: readonly Message[]): Message[] {
  const ids = new Map(newIds(messages).map(({ part, id }) => [part, id]));
  if (ids.size === 0) return [...messages];
  const { rounds, updates } = pair(messages, "anywhere");
  const answers = [
    ...rounds.flatMap(({ calls }) => calls.map((call) => ({ call, part: call.result?.part }))),
    ...updates,
  ];
  for (const { call, part } of answers) {
    const id = ids.get(call.part);
    if (id && part) ids.set(part, id);
  }
  const rename = (part: Part): Part =>
    ids.has(part) ? ({ ...part, id: ids.get(part) } as Part) : part;
  return messages.map((message) =>
    message.parts.some((part) => ids.has(part))
      ? { ...message, parts: message.parts.map(rename) }
      : message,
  );
}
