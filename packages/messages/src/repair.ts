import { FormatError, readAll } from "./errors.js";
import type { Format, Problem } from "./format.js";
import type { Message, Part, ToolCallPart } from "./message.js";
import { missingResult, fillerTurn } from "./notices.js";
import { isAnswer, pair, type Fault, type Round } from "./pairing.js";

/** These mean that the message holds nothing that could be sent. */
const REMOVABLE = new Set(["empty-message", "lone-reasoning"]);

/** One repair can uncover another, but not often. Past this, a format's own hooks are going round. */
const MAX_REPAIRS = 12;

/**
 * Makes a conversation one that `format.check` passes, and lists the `problems` that it had.
 * Messages that need no change are the caller's own objects, and the input is left as it is.
 */
export function repairSequence<Wire, M extends Wire>(
  format: Format<Wire, unknown>,
  messages: readonly M[],
): { messages: M[]; problems: Problem[] } {
  let problems: Problem[];
  try {
    problems = format.check(messages);
  } catch (error) {
    // A user's own format may not say which message it could not read.
    readAll((message) => format.read(message), messages);
    throw error;
  }
  let current: Wire[] = [...messages];
  for (let left = problems, pass = 0; left.length > 0; left = format.check(current), pass++) {
    const repaired =
      pass < MAX_REPAIRS ? repairOnce(format as Format<Wire>, current, left) : undefined;
    current = repaired ?? removeAtFault(format.name, current, left);
  }
  return { messages: current as M[], problems };
}

/** Applies the first repair that changes anything. Removals go first, as they may mend a pairing. */
function repairOnce<M>(format: Format<M>, wire: M[], problems: Problem[]): M[] | undefined {
  const ifChanged = (next: M[] | undefined): M[] | undefined =>
    next && (next.length !== wire.length || next.some((m, i) => m !== wire[i])) ? next : undefined;
  const removable = problems.filter(({ code }) => REMOVABLE.has(code));
  if (removable.length > 0) return removeAtFault(format.name, wire, removable);
  const repaired =
    ifChanged(format.mend?.(wire)) ?? ifChanged(repairPairing(format, wire, problems));
  const calls = new Set(problems.flatMap((p) => (p.code === "call-without-user" ? [p.index] : [])));
  if (repaired || calls.size === 0) return repaired;
  return wire.flatMap((message, index) =>
    calls.has(index) ? [...format.write([fillerTurn()]), message] : [message],
  );
}

function removeAtFault<M>(name: string, wire: M[], problems: Problem[]): M[] {
  const atFault = new Set(problems.map(({ index }) => index));
  const kept = wire.filter((_, index) => !atFault.has(index));
  if (kept.length < wire.length) return kept;
  const codes = problems.map(({ code }) => code).join(", ");
  throw new FormatError(`The format ${name} reports a problem that no repair mends: ${codes}.`);
}

function repairPairing<M>(format: Format<M>, wire: M[], problems: Problem[]): M[] {
  const read = readAll((message) => format.read(message), wire);
  // Copies, so that a part is known by its identity even where the caller has used one twice.
  const messages = read.map((m) => ({ ...m, parts: m.parts.map((part) => ({ ...part })) }));
  const reported = new Set(problems.map(({ index }) => index));
  // A format that states its placement has had the same faults before it, and may have excused some.
  const faults = pair(messages, format.results ?? "after-turn").faults.filter(
    ({ index }) => !format.results || reported.has(index),
  );

  const gone = new Set<Part>();
  const unordered = new Set<number>();
  const owed = new Map<Round, Fault[]>();
  for (const fault of faults) {
    if (fault.code === "result-after-text") unordered.add(fault.index);
    else if (fault.code !== "unanswered-call") gone.add(fault.part);
    const round = fault.call?.round;
    if (round && !owed.get(round)?.push(fault)) owed.set(round, [fault]);
  }

  /** The message at `index`, with these parts. */
  function withParts(index: number, parts: Part[]): M[] {
    const [message, original] = [messages[index] as Message, wire[index] as M];
    const isSame = parts.length === message.parts.length;
    if (isSame && parts.every((part, at) => part === message.parts[at])) return [original];
    if (parts.length === 0) return [];
    const edited = { ...message, parts };
    return format.replace ? [format.replace(original, edited)] : format.write([edited]);
  }

  /** Results for calls that have none. The format sees the calls too, to choose the right kind. */
  function standIns(unanswered: Fault[]): M[] {
    if (!unanswered[0]) return [];
    const calls = unanswered.map(({ part }) => part as ToolCallPart);
    const turn: Message = { ...messages[unanswered[0].index], role: "assistant", parts: calls };
    const results: Message = { role: "tool", parts: calls.map(missingResult) };
    return format.write([turn, results]).slice(format.write([turn]).length);
  }

  const inserted = new Map<number, M[]>();
  const joined = new Map<number, Part[]>();
  for (const [round, debts] of owed) {
    const unanswered = debts.filter(({ code }) => code === "unanswered-call");
    const displaced = debts.filter(({ code }) => code === "displaced-result");
    if (format.results === "together-after-message") {
      const missing = unanswered.map(({ part }) => missingResult(part as ToolCallPart));
      const parts = [...displaced.map(({ part }) => part), ...missing];
      const [first] = displaced;
      if (round.answeredAt !== undefined) joined.set(round.answeredAt, parts);
      else inserted.set(round.end, first ? withParts(first.index, parts) : standIns(unanswered));
      continue;
    }
    const bySource = new Map<number, Part[]>();
    for (const { index, part } of displaced) {
      if (!bySource.get(index)?.push(part)) bySource.set(index, [part]);
    }
    let last = round.end;
    while (messages[last + 1]?.role === "tool") last++;
    const moved = [...bySource].flatMap(([index, parts]) => withParts(index, parts));
    inserted.set(last, [...moved, ...standIns(unanswered)]);
  }

  return messages.flatMap((message, index) => {
    let parts = message.parts.filter((part) => !gone.has(part));
    const extra = joined.get(index);
    if (extra || unordered.has(index)) {
      parts = [...parts.filter(isAnswer), ...(extra ?? []), ...parts.filter((p) => !isAnswer(p))];
    }
    return [...withParts(index, parts), ...(inserted.get(index) ?? [])];
  });
}
