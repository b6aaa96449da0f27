import type { Message } from "@windrow/messages";
import { OUTPUT_TOKEN_CAP } from "../constants.js";
import { extractLedger } from "../read/extract.js";
import { emptyLedger, type Ledger } from "../read/ledger.js";
import type { Turn } from "../read/requests.js";
import { isStandIn } from "../markers.js";
import type { Settings } from "../options.js";
import { ledgerTokens } from "../recap/fit.js";
import type { Recap } from "../recap/layout.js";
import { withBridges, withoutBridges } from "../view/bridges.js";
import { isHeld, looseTokens, type Group } from "../view/entry.js";
import type { View } from "../view/view.js";
import { newestStep } from "../view/steps.js";
import { QUARTER, recentTurns } from "./bounds.js";
import { squeeze } from "./clip.js";
import { maskOldest } from "./mask.js";

/** Shares of the aim: left for prose in the recap, and for system messages in mid-conversation. */
const PROSE_SHARE = 1 / 8;
const INSTRUCTIONS_SHARE = 1 / 8;
/** What the recap may take even past the aim: a large newest step passes, but a lost entry is lost. */
const ASSURED_SHARE = 0.6;
/** A step squeezed into fewer tokens than this would be markers alone. */
const LEAST_STEP = 80;

export interface Fold {
  /** What follows the recap. */
  kept: Group[];
  folded: Message[];
  /** How many of those were the caller's. */
  given: number;
  /** With all of its ledger: it has yet to be fitted to its room. */
  recap: Recap;
  recapRoom: number;
}

/** System messages keep their role while there is room: the newest first, and each text once. */
function standingInstructions(groups: readonly Group[], budget: number): Set<Group> {
  const byText = new Map<string, Group>();
  let left = budget;
  for (const group of groups.toReversed()) {
    if (isHeld(group) || group.some(({ original }) => original.role !== "system")) continue;
    const text = JSON.stringify(group.map(({ parts }) => parts));
    const tokens = looseTokens([group]);
    if (byText.has(text) || tokens > left) continue;
    byText.set(text, group);
    left -= tokens;
  }
  return new Set(byText.values());
}

/**
 * The newest groups that fit in `budget`, and more of them, clipped, if they are under `least`.
 * Those before `recent` are masked.
 */
function tailOf(
  groups: readonly Group[],
  { from, recent, budget, least }: Record<"from" | "recent" | "budget" | "least", number>,
  settings: Settings,
): Group[] {
  const newest = newestStep(groups);
  const older: Group[] = [];
  let tokens = looseTokens(groups.slice(newest));
  for (let index = newest - 1; index >= from; index--) {
    const [whole = []] = maskOldest(
      groups.slice(index, index + 1),
      index < recent ? Infinity : 0,
      settings,
    );
    const room = budget - tokens;
    const [group = whole] =
      tokens < least && room >= LEAST_STEP ? squeeze([whole], room, settings) : [whole];
    if (looseTokens([group]) > room) break;
    older.push(group);
    tokens += looseTokens([group]);
  }
  return [...older.reverse(), ...groups.slice(newest)];
}

/**
 * Chooses the turns to fold, and extracts their ledger. The ledger gets what it needs, except for the
 * newest turns' quarter; older turns stay in what is left. Groups before `from` are sure to go.
 */
export function planFold(view: View, from: number, aim: number, settings: Settings): Fold {
  const groups = withoutBridges(view.groups);
  const start = withoutBridges(view.groups.slice(0, from)).length;
  const recent = Math.max(start, recentTurns(groups, aim));
  const instructions = standingInstructions(groups.slice(0, recent), aim * INSTRUCTIONS_SHARE);
  const stays = (group: Group): boolean => isHeld(group) || instructions.has(group);

  function extend(ledger: Ledger, first: number, cut: number): Ledger {
    const turns: Turn[] = [];
    for (let index = first; index < groups.length; index++) {
      const group = groups[index] ?? [];
      const isFolded = index < cut && !stays(group);
      for (const { original } of group) turns.push({ message: original, isFolded });
    }
    return extractLedger(ledger, turns, settings);
  }
  const previous = view.recap?.content ?? { folded: 0, ledger: emptyLedger() };
  const certain = start > 0 ? extend(previous.ledger, 0, start) : previous.ledger;

  const wanted =
    ledgerTokens(extend(certain, start, recent), aim, settings) +
    Math.min(OUTPUT_TOKEN_CAP, aim * PROSE_SHARE);
  const reserved = wanted + looseTokens(groups.slice(0, recent).filter(stays));
  const least = aim * QUARTER;
  const budget = Math.max(least + Math.min(LEAST_STEP, least / 4), aim - reserved);
  const tail = tailOf(groups, { from: start, recent, budget, least }, settings);

  const cut = groups.length - tail.length;
  const before = groups.slice(0, cut);
  const folded = before
    .filter((group) => !stays(group))
    .flat()
    .map(({ original }) => original);
  const given = folded.filter((message) => !isStandIn(message)).length;
  const kept = withBridges([...before.filter(stays), ...tail], settings);
  return {
    kept,
    folded,
    given,
    recapRoom: Math.floor(Math.max(aim - looseTokens(kept), Math.min(wanted, aim * ASSURED_SHARE))),
    recap: {
      ...previous,
      folded: previous.folded + given,
      ledger: extend(certain, start, cut),
    },
  };
}
