import { groupStarts } from "@windrow/messages";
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
import { entryOf, looseTokens, type Entry, type Group } from "./entry.js";
import type { History } from "./history.js";

/** The conversation as it will be sent. */
export interface View {
  system: unknown[];
  /** What the request takes beside the recap and the groups. */
  fixed: Pick<FixedTokens, "system" | "tools" | "framing">;
  recap?: { entry: Entry; content: Recap; text: string } | undefined;
  groups: Group[];
  warnings: string[];
}

function groupsOf(entries: Entry[]): Group[] {
  // A harness with no tool calls sends a command's output as a user message, which stays with it.
  const answersCommand = (index: number): boolean =>
    entries[index - 1]?.original.role === "assistant" &&
    entries[index]?.original.role === "user" &&
    entries[index].original.parts.some((part) => part.type === "text" && isObservation(part.text));
  const starts = groupStarts(entries.map(({ original }) => original)).filter(
    (index) => !answersCommand(index),
  );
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
  const entries: Entry[] = [];
  for (const index of indexes) {
    const turn = history.turns[index];
    if (turn) entries.push(entryOf(turn.given, turn.message, index, settings));
  }
  const leading = sum(history.system, (given) => messageTokens(format.read(given), settings));
  return {
    system: history.system,
    fixed: {
      system: leading + systemTokens(settings.system, count),
      tools: toolTokens(settings.tools, family, count),
      framing: FRAMING.request,
    },
    groups: groupsOf(entries).map((group) => withPins(group, settings)),
    warnings: [],
  };
}

/** A view of all of `history`, whose first turn may be the recap of an earlier call. */
export function viewWithOwnRecap(history: History, settings: Settings): View {
  const [first] = history.turns;
  const text = first && settings.trustRecap !== false ? claimedRecap(first.message) : undefined;
  if (!first || text === undefined) return viewOf(history, history.turns.keys(), settings);

  const view = viewOf(history, [...history.turns.keys()].slice(1), settings);
  const entry = entryOf(first.given, first.message, 0, settings);
  const content = readRecap(text);
  if (content) return { ...view, recap: { entry, content, text } };
  return {
    ...view,
    recap: { entry, content: carriedRecap(text), text },
    warnings: ["The recap is damaged or from a newer release. It is carried as text."],
  };
}

export function messagesOf({ system, recap, groups }: View): unknown[] {
  const messages = [...system, ...(recap?.entry.wire ?? [])];
  for (const group of groups) for (const { wire } of group) messages.push(...wire);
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
