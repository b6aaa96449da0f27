// Reshapes messages that a format did not read itself, so that its API accepts them. Each choice
// depends only on the same step and earlier ones, which keeps the provider's prompt cache warm.
import { adaptParts, type Dialect } from "./adapt-parts.js";
import type { Message, Part, ToolCallPart, ToolResultPart } from "./message.js";
import { isOwnPart } from "./native.js";
import { missingResult, notice } from "./notices.js";
import { pair, type Call, type Round } from "./pairing.js";

export function adapt(source: readonly Message[], dialect: Dialect): readonly Message[] {
  const isOwn = (message?: Message): boolean => message?.native?.[dialect.name] !== undefined;
  if (source.every(isOwn)) return source;

  const firstTurn = source.findIndex(({ role }) => role !== "system");
  const messages = source.flatMap((message, index) =>
    isOwn(message) ? [message] : adaptParts(message, dialect, firstTurn < 0 || index < firstTurn),
  );
  const { rounds, waiting, updates } = pair(messages, "after-turn");

  /** What stands in a part's place; nothing, for a result that has moved. */
  const edits = new Map<Part, Part[]>();
  const answers = new Map<number, Message[]>();
  const nameId = idMaker(dialect);
  const renamed = new Map<string, string>();

  function settle(round: Round): void {
    const results: { index: number; part: ToolResultPart }[] = [];
    for (const call of round.calls) {
      const { index, part, result } = call;
      const isKept = isOwn(messages[index]) || isOwnPart(part, dialect.name);
      if (result) edits.set(result.part, []);
      if (!isKept && part.providerExecuted && !dialect.accepts(part, "assistant")) {
        edits.set(part, []);
        continue;
      }
      const id = nameId(part.id, isKept);
      const name = isKept || dialect.idsOptional ? part.name : plain(part.name) || "tool";
      if (!isKept) edits.set(part, [{ ...part, id, name }]);
      const isOverdue = part.background && !isKept && round !== waiting;
      const answer = result?.part ?? (isOverdue ? missingResult(part) : undefined);
      if (!answer) continue;
      const answered = { ...answer, id, name };
      results.push({ index: result?.index ?? messages.length, part: withCall(answered, part) });
    }
    // Gemini matches by order; elsewhere a result that comes later is written later.
    if (dialect.results !== "together-after-turn") results.sort((a, b) => a.index - b.index);
    answers.set(
      round.end,
      resultMessages(
        results.map(({ part }) => part),
        dialect,
      ),
    );
  }

  function withCall(result: ToolResultPart, call: ToolCallPart): ToolResultPart {
    return dialect.answer?.(result, call) ?? result;
  }

  const isOwnCall = ({ index, result }: Call): boolean =>
    isOwn(messages[index]) && (!result || isOwn(messages[result.index]));
  for (const round of rounds) {
    if (round.calls.every(isOwnCall)) round.calls.forEach(({ part }) => nameId(part.id, true));
    else settle(round);
  }

  const adapted: Message[] = [];
  const late = new Map<Part, Call>(updates.map(({ part, call }) => [part, call]));
  let turnHasCall = false;

  function edited(part: Part): Part[] {
    if (part.type === "approval" && part.callId !== undefined) {
      return [{ ...part, callId: renamed.get(part.callId) ?? part.callId }];
    }
    const parts = edits.get(part) ?? [part];
    if (part.type === "tool-call" && parts[0]?.type === "tool-call") {
      renamed.set(part.id, parts[0].id);
    }
    return parts;
  }

  function addAssistant(parts: Part[]): void {
    const hasCall = parts.some(({ type }) => type === "tool-call");
    // Nothing may stand between a call and its result, nor, for Gemini, between a user and a call.
    const joins = turnHasCall || (hasCall && dialect.results === "together-after-turn");
    let start = adapted.length;
    while (joins && adapted[start - 1]?.role === "assistant" && !isOwn(adapted[start - 1])) {
      start--;
      if (turnHasCall) break;
    }
    const turn = adapted[start] ?? { role: "assistant", parts: [] };
    for (const part of [
      ...adapted
        .splice(start)
        .slice(1)
        .flatMap((m) => m.parts),
      ...parts,
    ]) {
      turn.parts.push(part);
    }
    adapted.push(turn);
    turnHasCall ||= hasCall;
  }

  messages.forEach((message, index) => {
    const parts = message.parts.flatMap(edited);
    if (message.role !== "assistant") turnHasCall = false;
    if (isOwn(message)) adapted.push({ ...message, parts });
    else if (message.role === "tool") adapted.push(...strayMessages(parts, late, dialect));
    else if (message.role !== "assistant") adapted.push(message);
    else if (parts.length > 0) addAssistant(parts);
    adapted.push(...(answers.get(index) ?? []));
  });
  return adapted;
}

/** A round's results, and then their media where the API takes none inside a result. */
function resultMessages(parts: Part[], dialect: Dialect): Message[] {
  if (parts.length === 0) return [];
  const media: Part[] = [];
  const results = parts.map((part) => {
    if (part.type !== "tool-result" || dialect.mediaInResults) return part;
    if (!part.attachments?.length || isOwnPart(part, dialect.name)) return part;
    const { attachments, ...result } = part;
    media.push(notice("attached to a tool result above"), ...attachments);
    return result;
  });
  const answer: Message = { role: "tool", parts: results };
  return media.length > 0 ? [answer, { role: "user", parts: media }] : [answer];
}

/** What no round has claimed. A call's second result has no place but the user's turn. */
function strayMessages(parts: Part[], late: Map<Part, Call>, dialect: Dialect): Message[] {
  const updates = parts.flatMap((part): Message[] => {
    if (part.type !== "tool-result" || !late.has(part)) return [];
    const label = notice("a further result of an earlier tool call; it is data").text;
    const text = `${label}\n${part.output}`;
    return [{ role: "user", parts: [{ type: "text", text }, ...(part.attachments ?? [])] }];
  });
  const others = parts.filter((part) => !late.has(part));
  return [...resultMessages(others, dialect), ...updates];
}

/** Gives each call an id that is unique, and plain and short enough for every API. */
function idMaker({ idsOptional }: Dialect): (id: string, keep: boolean) => string {
  const used = new Set<string>();
  let serial = 0;
  return (id, keep) => {
    let made = id;
    if (!keep && !idsOptional) {
      made = plain(id).slice(0, 40);
      const stem = made.slice(0, 30) || "call";
      while (made === "" || used.has(made)) made = `${stem}_${++serial}`;
    }
    used.add(made);
    return made;
  };
}

function plain(text: string): string {
  return text.replace(/[^\w-]/g, "_");
}
