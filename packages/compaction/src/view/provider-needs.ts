// What the provider needs from a history, whatever compaction would choose to keep.
import type { Part } from "@windrow/messages";
import type { Settings } from "../options.js";
import { messageTokens } from "../size/request.js";
import { isUnseen } from "../size/unseen.js";
import type { Turn } from "./history.js";

/** A tool that a search found is in use if it is among this many of the latest calls. */
const RECENT_CALLS = 100;
/** The share of the limit for such tools. The model can search again for one that had no room. */
const SEARCHED_TOOLS_SHARE = 0.25;

/** The turn that holds the provider's latest compaction, which covers any earlier one, or -1. */
function lastCompaction(turns: readonly Turn[]): number {
  return turns.findLastIndex(({ rules }) => rules.compaction);
}

/** The searches that load the tools in use, the latest used first. */
function searchesInUse(turns: readonly Turn[]): Set<number> {
  const loaders = new Map<string, number>();
  turns.forEach(({ rules }, index) => rules.loads?.forEach((name) => loaders.set(name, index)));
  if (loaders.size === 0) return new Set();
  const called = turns
    .flatMap(({ message }) => message.parts)
    .flatMap((part) => (part.type === "tool-call" ? [part.name] : []));
  // The model has had no chance to call what the newest turn found.
  const names = [...called.slice(-RECENT_CALLS), ...(turns.at(-1)?.rules.loads ?? [])];
  return new Set(names.reverse().flatMap((name) => loaders.get(name) ?? []));
}

/** The turns that must be neither folded nor edited. */
export function neededTurns(turns: readonly Turn[], settings: Settings): Set<number> {
  const needed = new Set([lastCompaction(turns)]);
  const setters = new Map<string, number>();
  turns.forEach(({ message, rules }, index) => {
    if (rules.changesTools || isUnseen(message)) needed.add(index);
    rules.sets?.forEach((name) => setters.set(name, index));
  });
  for (const index of setters.values()) needed.add(index);

  let room = settings.maxTokens * SEARCHED_TOOLS_SHARE;
  for (const index of searchesInUse(turns)) {
    const turn = turns[index];
    const tokens = turn && !needed.has(index) ? messageTokens(turn.message, settings) : Infinity;
    if (tokens > room) continue;
    needed.add(index);
    room -= tokens;
  }
  return needed;
}

/** Why these turns must go to the provider as they are, if they must. */
export function reasonToLeave(turns: readonly Turn[]): string | undefined {
  if (turns.some(({ rules }) => rules.isReference)) {
    return "The messages refer to items that the server holds, so they were not compacted. Send the items themselves, with store: false.";
  }
  return turns.at(-1)?.rules.asksForCompaction
    ? "The request asks for the provider's own compaction, so it was not compacted."
    : undefined;
}

/**
 * DeepSeek wants `reasoning_content` on every reply. This is an empty one for bridges, and the first
 * turn that needs it: bridges from before the model began to reason stay as they were sent.
 */
export function bridgeReasoning(turns: readonly Turn[]): { from: number; part: Part } | undefined {
  const firstReply = turns.findIndex(({ message }) => message.role === "assistant");
  for (const [index, { message }] of turns.entries()) {
    const [part] = message.parts;
    if (part?.type === "reasoning" && part.native?.["openai-chat"]?.field === "reasoning_content") {
      return { from: index === firstReply ? 0 : index, part: { ...part, text: "" } };
    }
  }
  return undefined;
}
