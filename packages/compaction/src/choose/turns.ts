// Which turns stay in the request. What becomes of the others is for weighing to say.
import { sum } from "../numbers.js";
import { isHeld, looseTokens, type Entry, type Group } from "../view/entry.js";
import { newestStep } from "../view/steps.js";
import { SHARES } from "../weigh/weights.js";

export interface Turns {
  kept: Group[];
  /** Those of `kept` whose results are masked unless they are chosen. */
  masked: Group[];
  folded: Entry[];
}

export interface TurnLimits {
  aim: number;
  /** For the newest turns. */
  floor: number;
  /** A group's tokens with its results masked. Absent where nothing may be masked. */
  whenMasked: ((group: Group) => number) | undefined;
  hasRecap: boolean;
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

/** Where the groups before `end` start that fit in `room`. */
function startWithin(
  groups: readonly Group[],
  end: number,
  room: number,
  sizeOf: (group: Group) => number,
): number {
  let start = end;
  for (let left = room; start > 0; start--) {
    const group = groups[start - 1] ?? [];
    if (!isHeld(group) && (left -= sizeOf(group)) < 0) break;
  }
  return start;
}

export function chooseTurns(
  groups: readonly Group[],
  { aim, floor, whenMasked, hasRecap }: TurnLimits,
): Turns {
  const size = (group: Group): number => looseTokens([group]);
  const newest = newestStep(groups);
  const whole = startWithin(groups, newest, floor - sum(groups.slice(newest), size), size);
  const used = sum(groups.slice(whole), size);
  let cut = whole;
  if (whenMasked) {
    const forAll = Math.max(aim - used, aim * SHARES.recap) * SHARES.maskedTurns;
    cut =
      !hasRecap && startWithin(groups, whole, forAll, whenMasked) === 0
        ? 0
        : startWithin(groups, whole, floor - used, whenMasked);
  }
  const older = groups.slice(0, cut);
  const instructions = standingInstructions(older, aim * SHARES.instructions);
  const stays = (group: Group): boolean => isHeld(group) || instructions.has(group);
  return {
    kept: [...older.filter(stays), ...groups.slice(cut)],
    masked: groups.slice(cut, whole).filter((group) => !isHeld(group)),
    folded: older.filter((group) => !stays(group)).flat(),
  };
}
