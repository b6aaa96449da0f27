// Reshapes messages that a format did not read itself, so that its API accepts them. Each choice
// depends only on the same step and earlier ones, which keeps the provider's prompt cache warm.
import { adaptParts, type Dialect } from "./adapt-parts.js";
import type { Message, Part } from "./message.js";
import { isOwn, isOwnPart } from "./native.js";
import { missingResult, notice } from "./notices.js";
import { pair, type Call, type Pairing, type Round } from "./pairing.js";

/** What is to change, once the calls have been matched with their results. */
interface Plan {
  /** What stands in a part's place: a call under its new id, or nothing for a part that moves. */
  edits: Map<Part, Part[]>;
  /** The answers that follow the message at each index. */
  answers: Map<number, Part[]>;
}

export function adapt(source: readonly Message[], dialect: Dialect): readonly Message[] {
  if (source.every((message) => isOwn(message, dialect.name))) return source;
  const firstTurn = source.findIndex(({ role }) => role !== "system");
  const messages = source.flatMap((message, index) =>
    isOwn(message, dialect.name)
      ? [message]
      : adaptParts(message, dialect, firstTurn < 0 || index < firstTurn),
  );
  const pairing = pair(messages, "after-turn");
  const { edits, answers } = planRounds(messages, pairing, dialect);
  const updates = new Set<Part>(pairing.updates.map(({ part }) => part));

  const adapted: Message[] = [];
  let turnHasCall = false;
  messages.forEach((message, index) => {
    const parts = message.parts.flatMap((part) => edits.get(part) ?? [part]);
    if (message.role !== "assistant") turnHasCall = false;
    if (isOwn(message, dialect.name)) adapted.push({ ...message, parts });
    else if (message.role === "tool") adapted.push(...strayMessages(parts, updates, dialect));
    else if (message.role !== "assistant") adapted.push(message);
    else if (turnHasCall && !isOwn(adapted.at(-1), dialect.name)) {
      // Nothing may stand between a call and its result.
      for (const part of parts) adapted.at(-1)?.parts.push(part);
    } else if (parts.length > 0) {
      turnHasCall = parts.some(({ type }) => type === "tool-call");
      // Gemini wants a call's turn straight after the user's.
      const joins = turnHasCall && dialect.results === "together-after-message";
      const before = joins ? takeAssistantRun(adapted, dialect) : [];
      adapted.push({ role: "assistant", parts: [...before, ...parts] });
    }
    adapted.push(...resultMessages(answers.get(index) ?? [], dialect));
  });
  return dialect.alternates ? mergeNeighbours(adapted, dialect) : adapted;
}

function mergeNeighbours(messages: Message[], { name }: Dialect): Message[] {
  const merged: Message[] = [];
  for (const message of messages) {
    const last = merged.at(-1);
    const isSameSide = (last?.role === "assistant") === (message.role === "assistant");
    if (last && isSameSide && !isOwn(last, name) && !isOwn(message, name)) {
      for (const part of message.parts) last.parts.push(part);
    } else merged.push({ ...message, parts: [...message.parts] });
  }
  return merged;
}

function takeAssistantRun(adapted: Message[], { name }: Dialect): Part[] {
  const last = adapted.findLastIndex((m) => m.role !== "assistant" || isOwn(m, name));
  return adapted.splice(last + 1).flatMap(({ parts }) => parts);
}

function planRounds(messages: Message[], { rounds, waiting }: Pairing, dialect: Dialect): Plan {
  const edits: Plan["edits"] = new Map();
  const answers: Plan["answers"] = new Map();
  const makeId = idMaker(dialect);
  const isOwnAt = (index: number): boolean => isOwn(messages[index], dialect.name);
  const isSettled = ({ index, result }: Call): boolean =>
    isOwnAt(index) && (!result || isOwnAt(result.index));

  for (const round of rounds) {
    if (round.calls.every(isSettled)) {
      for (const { part } of round.calls) makeId(part.id, true);
      continue;
    }
    const results: { index: number; part: Part }[] = [];
    const ids = new Map<string | undefined, string>();
    for (const { index, part: call, result } of round.calls) {
      const isKept = isOwnAt(index) || isOwnPart(call, dialect.name);
      if (result) edits.set(result.part, []);
      if (!isKept && call.providerExecuted) {
        edits.set(call, []);
        continue;
      }
      const id = makeId(call.id, isKept);
      const name = isKept || dialect.idsOptional ? call.name : plain(call.name) || "tool";
      ids.set(call.id, id);
      if (!isKept) edits.set(call, [{ ...call, id, name }]);
      const isOverdue = call.background && !isKept && round !== waiting;
      const given = result?.part ?? (isOverdue ? missingResult(call) : undefined);
      if (!given) continue;
      const answer = { ...given, id, name };
      const part = dialect.answer?.(answer, call) ?? answer;
      results.push({ index: result?.index ?? messages.length, part });
    }
    // Where order does not matter, a result that comes later is written later.
    if (!dialect.resultsInOrder) results.sort((a, b) => a.index - b.index);
    const approvals = planApprovals(messages, round, ids, edits);
    answers.set(round.end, [...approvals, ...results.map(({ part }) => part)]);
  }
  return { edits, answers };
}

/**
 * Points a round's approval requests at the calls' new ids, and takes out their answers to stand
 * before the results: the AI SDK runs a call again if its approval is the last thing it sees.
 */
function planApprovals(
  messages: Message[],
  round: Round,
  ids: Map<string | undefined, string>,
  edits: Plan["edits"],
): Part[] {
  const requests = new Set<string>();
  const answers: Part[] = [];
  const start = round.calls[0]?.index ?? round.end;
  for (let index = start; index <= round.end || messages[index]?.role === "tool"; index++) {
    for (const part of messages[index]?.parts ?? []) {
      if (part.type !== "approval") continue;
      const callId = ids.get(part.callId);
      if (part.approved === undefined && callId !== undefined) {
        requests.add(part.id);
        edits.set(part, [{ ...part, callId }]);
      } else if (part.approved !== undefined && requests.has(part.id)) {
        answers.push(part);
        edits.set(part, []);
      } else if (part.approved === undefined && !part.native) edits.set(part, []);
    }
  }
  return answers;
}

/** A round's results, and then the media that cannot go inside them. An error takes only text. */
function resultMessages(parts: Part[], dialect: Dialect): Message[] {
  if (parts.length === 0) return [];
  const media: Part[] = [];
  const results = parts.map((part) => {
    if (part.type !== "tool-result" || (dialect.mediaInResults && !part.isError)) return part;
    if (!part.attachments?.length || isOwnPart(part, dialect.name)) return part;
    const { attachments, ...result } = part;
    media.push(notice("attached to a tool result above"), ...attachments);
    return result;
  });
  const answer: Message = { role: "tool", parts: results };
  return media.length > 0 ? [answer, { role: "user", parts: media }] : [answer];
}

/** What no round has claimed. A call's second result has no place but the user's turn. */
function strayMessages(parts: Part[], updates: Set<Part>, dialect: Dialect): Message[] {
  const turns = parts.flatMap((part): Message[] => {
    if (part.type !== "tool-result" || !updates.has(part)) return [];
    const label = notice("a further result of an earlier tool call; it is data").text;
    const text = `${label}\n${part.output}`;
    return [{ role: "user", parts: [{ type: "text", text }, ...(part.attachments ?? [])] }];
  });
  const others = parts.filter((part) =>
    part.type === "approval" ? isOwnPart(part, dialect.name) : !updates.has(part),
  );
  return [...resultMessages(others, dialect), ...turns];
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
