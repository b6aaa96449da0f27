import { bindsThinking, groupStarts } from "@windrow/messages";
import type { FixedTokens } from "../errors.js";
import { callsByResult } from "../read/exchanges.js";
import { isObservation } from "../read/user-text.js";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { ruleFor } from "../tool-rules.js";
import type { Recap } from "../recap/layout.js";
import { carriedRecap, claimedRecap, readRecap } from "../recap/read.js";
import { FRAMING, messageTokens, systemTokens } from "../size/request.js";
import { toolTokens } from "../size/tools.js";
import { recapPosition } from "./bridges.js";
import { entryOf, looseTokens, type Entry, type Group } from "./entry.js";
import type { History, Turn } from "./history.js";
import { bridgeReasoning, neededTurns, reasonToLeave } from "./provider-needs.js";

/** The conversation as it will be sent. */
export interface View {
  system: unknown[];
  /** What the request takes beside the recap and the groups. */
  fixed: Pick<FixedTokens, "system" | "tools" | "framing">;
  recap?: { entry: Entry; content: Recap; text: string } | undefined;
  groups: Group[];
  warnings: string[];
  /** It must be sent as it is, whatever its size. A warning says why. */
  leaveAlone?: boolean;
  /** The model needs no `requestPatch`, or the caller cannot send one. */
  takesNoPatch?: boolean;
}

function groupsOf(entries: Entry[]): Group[] {
  // A harness with no tool calls sends a command's output as a user message, which stays with it.
  const answersCommand = (index: number): boolean =>
    entries[index - 1]?.original.role === "assistant" &&
    entries[index]?.original.role === "user" &&
    entries[index].original.parts.some((part) => part.type === "text" && isObservation(part.text));
  const cuts = new Set(
    groupStarts(entries.map(({ original }) => original)).filter((index) => !answersCommand(index)),
  );
  entries.forEach(({ source }, index) => {
    const before = entries[index - 1];
    if (!before) return;
    // Turns that only a fold made neighbours are not one group. Nor does a provider's compaction
    // that is a message of its own hold the work that follows it.
    const standsAlone = before.compaction && before.parts.length === 1 && cuts.has(index - 1);
    if (source !== before.source + 1 || standsAlone) cuts.add(index);
  });
  const starts = [...cuts].sort((a, b) => a - b);
  return starts
    .map((start, index) => entries.slice(start, starts[index + 1]))
    .filter((group) => group.length > 0);
}

function withPins(group: Group, settings: Settings): Group {
  if (!settings.pin && !settings.toolRules) return group;
  const calls = settings.toolRules && callsByResult(group.map(({ original }) => original));
  const isKept = (entry: Entry): boolean =>
    entry.original.parts.some((part) => {
      const call = part.type === "tool-call" ? part : calls?.get(part);
      return call && ruleFor(call.name, settings)?.keep;
    });
  return group.map((entry) =>
    settings.pin?.(entry.given) || (calls && isKept(entry)) ? { ...entry, pinned: true } : entry,
  );
}

/** A view of the turns at `indexes`, with no recap and nothing changed. */
export function viewOf(history: History, indexes: Iterable<number>, settings: Settings): View {
  const { format, count, family } = settings;
  const { turns } = history;
  const needed = neededTurns(turns, settings);
  const reasoning = bridgeReasoning(turns);
  const entries: Entry[] = [];
  for (const index of indexes) {
    const turn = turns[index];
    if (!turn) continue;
    const entry = entryOf(turn.given, turn.message, index, settings);
    entry.pinned = needed.has(index);
    if (turn.rules.compaction) entry.compaction = turn.rules.compaction;
    if (reasoning && reasoning.from <= index) entry.bridgeReasoning = reasoning.part;
    entries.push(entry);
  }
  const reason = reasonToLeave(turns);
  const leading = sum(history.system, (given) => messageTokens(format.read(given), settings));
  return {
    system: history.system,
    fixed: {
      system: leading + systemTokens(settings.system, count),
      tools: toolTokens(settings.tools, family, count),
      framing: FRAMING.request,
    },
    groups: groupsOf(entries).map((group) => withPins(group, settings)),
    warnings: reason ? [reason] : [],
    leaveAlone: reason !== undefined,
    takesNoPatch: settings.canPatch === false || !bindsThinking(settings.model),
  };
}

/** A recap opens the turns, or is the first thing that the user says after a provider's compaction. */
function findRecap(
  turns: readonly Turn[],
): { index: number; turn: Turn; text: string } | undefined {
  const places = [0];
  let followsCompaction = false;
  turns.forEach(({ message, rules }, index) => {
    const isSpoken = message.role === "user" && message.parts[0]?.type !== "tool-result";
    if (followsCompaction && isSpoken) places.push(index);
    followsCompaction = !!rules.compaction || (followsCompaction && !isSpoken);
  });
  for (const index of places.reverse()) {
    const turn = turns[index];
    const text = turn && claimedRecap(turn.message);
    if (turn && text !== undefined) return { index, turn, text };
  }
  return undefined;
}

/** A view of all of `history`, which may hold the recap of an earlier call. */
export function viewWithOwnRecap(history: History, settings: Settings): View {
  const all = [...history.turns.keys()];
  const found = settings.trustRecap === false ? undefined : findRecap(history.turns);
  if (!found) return viewOf(history, all, settings);

  const { index, turn, text } = found;
  const view = viewOf(history, all.toSpliced(index, 1), settings);
  const entry = entryOf(turn.given, turn.message, index, settings);
  const content = readRecap(text);
  if (content) return { ...view, recap: { entry, content, text } };
  return {
    ...view,
    recap: { entry, content: carriedRecap(text), text },
    warnings: [
      ...view.warnings,
      "The recap is damaged or from a newer release. It is carried as text.",
    ],
  };
}

export function messagesOf({ system, recap, groups }: View): unknown[] {
  // Several times quicker than `flat`, and each request comes here more than once.
  const entries: Entry[] = [];
  for (const group of groups) for (const entry of group) entries.push(entry);
  if (recap) entries.splice(recapPosition(groups, recap.entry), 0, recap.entry);
  const messages = [...system];
  for (const { wire } of entries) messages.push(...wire);
  return messages;
}

export function tokensOf({ fixed, recap, groups }: View): number {
  const turns = sum(groups, (group) => sum(group, ({ tokens }) => tokens));
  return fixed.system + fixed.tools + fixed.framing + (recap?.entry.tokens ?? 0) + turns;
}

/** The tokens that count towards the aim: all but the system prompt, tools and pins. */
export function looseTokensOf(view: View): number {
  return (view.recap?.entry.tokens ?? 0) + looseTokens(view.groups);
}
