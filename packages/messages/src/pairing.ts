import type { Problem, ResultPlacement } from "./format.js";
import type { ApprovalPart, Message, Part, ToolCallPart, ToolResultPart } from "./message.js";

export interface Placed<P extends Part> {
  /** The message that holds the part. */
  index: number;
  part: P;
}

/** The calls of one assistant turn. */
export interface Round {
  /** The turn's last message. */
  end: number;
  calls: Call[];
  /** The first message that answers the turn in the right place. */
  answeredAt?: number;
}

export interface Call extends Placed<ToolCallPart> {
  round: Round;
  result?: Placed<ToolResultPart>;
}

export interface Fault extends Placed<Part> {
  code: keyof typeof DETAILS;
  call?: Call;
}

export interface Pairing {
  rounds: Round[];
  /** The round whose results may yet come, because nothing else has followed it. */
  waiting: Round | undefined;
  /** Further results of a call that had an interim one. */
  updates: (Placed<ToolResultPart> & { call: Call })[];
  faults: Fault[];
}

const DETAILS = {
  "orphan-result": "A tool result answers no earlier call.",
  "duplicate-result": "A tool result answers a call that already has its result.",
  "displaced-result": "A tool result is not where its call's results must be.",
  "result-after-text": "A tool result follows other content of its message.",
  "unanswered-call": "The conversation goes on past a tool call that has no result.",
  "orphan-approval": "An approval has no earlier call or request to go with.",
};

export function isAnswer(part: Part): boolean {
  return part.type === "tool-result" || (part.type === "approval" && part.approved !== undefined);
}

/** Calls by key, the next to be answered last. A call stands under several keys. */
type Stacks = Map<string, Call[]>;

function stack(stacks: Stacks, calls: readonly Call[]): void {
  const push = (key: string, call: Call): unknown =>
    stacks.get(key)?.push(call) ?? stacks.set(key, [call]);
  for (const call of calls.toReversed()) {
    if (call.result) continue;
    const { id, name } = call.part;
    push(id ? `id ${id}` : `no-id ${name}`, call);
    if (id) push(`name ${name}`, call);
    push("any", call);
  }
}

/**
 * Finds a result's call by id or, where either has none (Gemini), by name and order. With an empty
 * name too (Ollama), order alone decides.
 */
function take(stacks: Stacks, { id, name }: ToolResultPart): Call | undefined {
  const pop = (key: string): Call | undefined => {
    const calls = stacks.get(key);
    while (calls?.at(-1)?.result) calls.pop();
    return calls?.pop();
  };
  const unnumbered = `no-id ${name ?? ""}`;
  if (id) return pop(`id ${id}`) ?? pop(unnumbered);
  return pop(unnumbered) ?? pop(name === "" ? "any" : `name ${name ?? ""}`);
}

/** Matches results with calls, in linear time. An id may come again in a later round. */
export function pair(messages: readonly Message[], placement: ResultPlacement): Pairing {
  const rounds: Round[] = [];
  const faults: Fault[] = [];
  const updates: Pairing["updates"] = [];
  const current: Stacks = new Map();
  const earlier: Stacks = new Map();
  const running = new Map<string, Call>();
  const callIds = new Set<string>();
  const requests = new Set<string>();
  let round: Round | undefined;
  let stacked = 0;

  function closeRound(): void {
    if (!round) return;
    stack(earlier, round.calls);
    if (current.size > 0) current.clear();
    round = undefined;
    stacked = 0;
  }

  function onCall(index: number, part: ToolCallPart): void {
    if (!round) rounds.push((round = { end: index, calls: [] }));
    round.calls.push({ index, part, round });
    callIds.add(part.id);
  }

  function callFor(result: ToolResultPart): Call | undefined {
    // Results nearly always come in their calls' order, and then no stack is needed.
    const next = current.size === 0 ? round?.calls[stacked] : undefined;
    if (result.id && next?.part.id === result.id) {
      stacked++;
      return next;
    }
    if (round && stacked < round.calls.length) {
      stack(current, round.calls.slice(stacked));
      stacked = round.calls.length;
    }
    return take(current, result) ?? take(earlier, result);
  }

  function onResult(index: number, part: ToolResultPart, afterText: boolean): void {
    const call = callFor(part);
    const known = call ?? running.get(part.id);
    if (!known) {
      const code = part.id && callIds.has(part.id) ? "duplicate-result" : "orphan-result";
      faults.push({ code, index, part });
      return;
    }
    if (part.interim) running.set(part.id, known);
    else running.delete(part.id);
    if (call) call.result = { index, part };
    else updates.push({ index, part, call: known });

    if (call && !isInPlace(call, index)) {
      faults.push({ code: "displaced-result", index, part, call });
    } else if (afterText && placement === "first-after-turn") {
      faults.push({ code: "result-after-text", index, part });
    }
  }

  function isInPlace(call: Call, index: number): boolean {
    if (call.round !== round) {
      return placement === "anywhere" || !!call.part.background || !!call.part.providerExecuted;
    }
    round.answeredAt ??= index;
    return placement !== "together-after-message" || round.answeredAt === index;
  }

  function onApproval(index: number, part: ApprovalPart): void {
    const isRequest = part.approved === undefined;
    const isKnown = isRequest ? !part.callId || callIds.has(part.callId) : requests.has(part.id);
    if (!isKnown) faults.push({ code: "orphan-approval", index, part });
    else if (isRequest) requests.add(part.id);
  }

  messages.forEach(({ role, parts }, index) => {
    const isAssistant = role === "assistant";
    if (isAssistant && (round?.end !== index - 1 || placement.endsWith("after-message")))
      closeRound();
    let afterText = false;
    for (const part of parts) {
      if (part.type === "tool-call") onCall(index, part);
      else if (part.type === "tool-result") onResult(index, part, afterText);
      else if (part.type === "approval") onApproval(index, part);
      else afterText = true;
    }
    if (round && isAssistant) round.end = index;
    else if (role !== "tool" && (afterText || parts.length === 0)) closeRound();
  });

  for (const past of rounds) {
    if (past === round) continue;
    for (const call of past.calls) {
      const { index, part, result } = call;
      if (result || part.providerExecuted || part.background) continue;
      faults.push({ code: "unanswered-call", index, part, call });
    }
  }
  return { rounds, waiting: round, updates, faults };
}

export function pairingProblems(
  messages: readonly Message[],
  placement: ResultPlacement,
): Problem[] {
  return pair(messages, placement)
    .faults.map(({ code, index }) => ({ code, index, detail: DETAILS[code] }))
    .sort((a, b) => a.index - b.index);
}

/**
 * The rule that the APIs share: each call has one result, straight after the assistant turn that
 * made it, and each result has its call. The last calls may still be waiting.
 */
export function checkPairing(messages: readonly Message[]): Problem[] {
  return pairingProblems(messages, "after-turn");
}
