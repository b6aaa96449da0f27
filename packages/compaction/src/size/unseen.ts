// What a request must hold but the model never reads: the turns before Anthropic's own compaction
// block, and the results of calls that a script made. They cost nothing, and are never edited.
import { messageRules, type Message, type MessageRules, type Part } from "@windrow/messages";

/** A symbol, so that a copy keeps the mark and JSON does not. */
const UNSEEN = Symbol("unseen");

const marked = <T extends object>(value: T): T => ({ ...value, [UNSEEN]: true });

export function isUnseen(value: Message | Part): boolean {
  return UNSEEN in value;
}

function markResults(message: Message, ids: ReadonlySet<string>): Message {
  const isForScript = (part: Part): boolean => part.type === "tool-result" && ids.has(part.id);
  if (ids.size === 0 || !message.parts.some(isForScript)) return message;
  return { ...message, parts: message.parts.map((it) => (isForScript(it) ? marked(it) : it)) };
}

/** The same messages, with marked copies of those that are unseen or have an unseen part. */
export function markUnseen(
  messages: readonly Message[],
  rules: readonly MessageRules[] = messages.map(messageRules),
): Message[] {
  const start = rules.findLastIndex(({ compaction }) => compaction?.hidesEarlier);
  const firstTurn = messages.findIndex(({ role }) => role !== "system");
  const scriptCalls = new Set<string>();
  return messages.map((message, index) => {
    if (index >= firstTurn && index < start) return marked(message);
    for (const id of rules[index]?.scriptCalls ?? []) scriptCalls.add(id);
    return markResults(message, scriptCalls);
  });
}

/** Gives an edited message, read afresh, the marks of its original. */
export function markLike(message: Message, original: Message): Message {
  if (isUnseen(original)) return marked(message);
  const ids = original.parts.flatMap((it) =>
    it.type === "tool-result" && isUnseen(it) ? [it.id] : [],
  );
  return markResults(message, new Set(ids));
}
