import type { Message, Part } from "./message.js";
import { isAnswer, pair } from "./pairing.js";

/** Two messages that must stay together, with all that lies between them. */
type Tie = [first: number, last: number];

/**
 * The indexes at which a valid conversation may be cut, starting with 0. None lies inside a run of
 * reasoning, calls, approvals and results. An empty conversation has none.
 */
export function groupStarts(messages: readonly Message[]): number[] {
  const reach = messages.map((_, index) => index);
  for (const ties of [resultTies, providerTies, turnTies]) {
    for (const [first, last] of ties(messages)) reach[first] = Math.max(reach[first] ?? 0, last);
  }
  const starts: number[] = [];
  let tiedUntil = -1;
  reach.forEach((last, index) => {
    if (index > tiedUntil) starts.push(index);
    tiedUntil = Math.max(tiedUntil, last);
  });
  return starts;
}

function* resultTies(messages: readonly Message[]): Generator<Tie> {
  const { rounds, updates } = pair(messages, "anywhere");
  for (const { calls } of rounds) {
    for (const { index, result } of calls) if (result) yield [index, result.index];
  }
  for (const { call, index } of updates) yield [call.index, index];
}

/** An approval and its answer; a provider-run call and its result, which may come turns later. */
function* providerTies(messages: readonly Message[]): Generator<Tie> {
  const open = new Map<string, number>();
  for (const [index, { parts }] of messages.entries()) {
    for (const part of parts) {
      const key = tieKey(part);
      if (key === undefined) continue;
      const opens = part.type !== "opaque" && !isAnswer(part);
      const first = opens ? undefined : open.get(key);
      if (first === undefined) open.set(key, index);
      else if (open.delete(key)) yield [first, index];
    }
  }
}

function tieKey(part: Part): string | undefined {
  if (part.type === "approval") return `approval ${part.id}`;
  if (part.type === "opaque") return part.callId;
  return part.type === "tool-call" && part.providerExecuted ? part.id : undefined;
}

/** Assistant neighbours are one turn unless all are plain, and an answer goes with what it follows. */
function* turnTies(messages: readonly Message[]): Generator<Tie> {
  let turnStart = 0;
  let isPlain = true;
  for (const [index, { role, parts }] of messages.entries()) {
    if (role === "assistant") {
      isPlain &&= parts.every(({ type }) => type === "text" || type === "media" || type === "tool");
      if (!isPlain) yield [turnStart, index];
      // A call that the provider runs once it is approved names the request that it follows.
      if (messages[index - 1]?.parts.at(-1)?.type === "approval") yield [index - 1, index];
    } else {
      if (index > 0 && (role === "tool" || parts.some(isAnswer))) yield [index - 1, index];
      turnStart = index + 1;
      isPlain = true;
    }
  }
}
