import type { Settings } from "../options.js";
import { readRecap } from "../recap/read.js";
import { newestSource } from "../summary/shrink-with-summary.js";
import {
  hasVersion1Bridges,
  recapEntry,
  withBridges,
  withoutBridges,
  withVersion1Bridges,
} from "../view/bridges.js";
import { withChanges, type Group } from "../view/entry.js";
import type { History } from "../view/history.js";
import { mayHoldStaleReasoning } from "../view/stale-reasoning.js";
import { viewOf, type View } from "../view/view.js";
import { version1Fingerprint, type Fingerprint } from "./fingerprint.js";
import type { Basis, Plan } from "./state.js";

/** The history of one call of `prepare`, and the settings for it. */
export interface Occasion {
  history: History;
  fingerprint: Fingerprint;
  settings: Settings;
}

export interface Restored {
  view: View;
  /** What is left of the plan, in the current version. */
  plan: Plan;
  /** The first turn whose changes no longer apply, or `Infinity`. */
  firstUndone: number;
}

export function basisAt(covers: number, { fingerprint }: Occasion): Basis {
  return { covers, fingerprint: fingerprint(covers) };
}

export function holds(basis: Basis, { fingerprint }: Occasion): boolean {
  return fingerprint(basis.covers) === basis.fingerprint;
}

/** Changes name parts by their place, so the kinds of parts count too. */
function checkAt(source: number, { history, fingerprint }: Occasion): string {
  const parts = history.turns[source]?.message.parts ?? [];
  return `${fingerprint(source + 1)} ${parts.map(({ type }) => type.length.toString(16)).join("")}`;
}

/** Turns that only a fold made neighbours are not one group, as they were not when it was made. */
function splitAtGaps(group: Group): Group[] {
  const gap = group.findIndex(({ source }, at) => source !== (group[0]?.source ?? 0) + at);
  return gap === -1 ? [group] : [group.slice(0, gap), ...splitAtGaps(group.slice(gap))];
}

/** The view that `plan` makes of the history, or `undefined` if a turn behind its recap has changed. */
export function applyPlan(plan: Plan, occasion: Occasion): Restored | undefined {
  const { history, settings } = occasion;
  const { length } = history.turns;
  const { checks, cut, turns = 0 } = plan;
  const isSame = checks
    ? holds(plan, occasion)
    : length >= plan.covers && version1Fingerprint(history, plan.covers) === plan.fingerprint;
  // The newest turn is never folded.
  if (!isSame || (cut > 0 && length <= cut)) return undefined;
  const content = plan.recap === undefined ? undefined : readRecap(plan.recap);
  if (plan.recap !== undefined && !content) return undefined;

  const tail = Array.from({ length: length - cut }, (_, index) => cut + index);
  const whole = viewOf(history, [...plan.held, ...tail], settings);
  // Going back can make a masked turn the newest step, which the model must see.
  const reopened = length < turns ? newestSource(whole) : Infinity;
  const undone = Object.keys(checks ?? {})
    .map(Number)
    .filter((source) => source >= reopened || checks?.[source] !== checkAt(source, occasion));
  const changes = { ...plan.changes };
  for (const source of undone) delete changes[source];

  const groups = whole.groups
    .flatMap(splitAtGaps)
    .map((group) =>
      group.map((entry) => withChanges(entry, changes[entry.source] ?? {}, settings)),
    );
  const text = plan.recap ?? "";
  const view = {
    ...whole,
    groups: (!checks || plan.version1Bridges ? withVersion1Bridges : withBridges)(groups, settings),
    recap: content && { entry: recapEntry(text, groups, settings), content, text },
  };
  const firstUndone = undone[0] ?? Infinity;
  if (checks && undone.length === 0 && length >= turns) return { view, plan, firstUndone };
  const summarized = plan.summarized ?? (content?.summary ? cut : 0);
  const staleReasoning =
    plan.staleReasoning || (!!checks && mayHoldStaleReasoning(view, firstUndone));
  const repairs = Math.min(plan.repairs, history.repairs.length);
  return {
    view,
    plan: { ...makePlan(view, occasion, { summarized, staleReasoning }), repairs },
    firstUndone,
  };
}

/** What `applyPlan` needs to make `view` again. It holds none of the caller's own messages. */
export function makePlan(
  view: View,
  occasion: Occasion,
  { summarized, staleReasoning }: { summarized: number; staleReasoning: boolean },
): Plan {
  const { turns, repairs } = occasion.history;
  const entries = withoutBridges(view.groups).flat();
  const sources = new Set(entries.map(({ source }) => source));
  const cut = turns.findLastIndex((_, index) => !sources.has(index)) + 1;
  const changed = entries.filter(({ changes }) => Object.keys(changes).length > 0);
  return {
    ...basisAt(Math.max(cut, summarized), occasion),
    ...(view.recap && { recap: view.recap.text }),
    cut,
    held: [...sources].filter((source) => source < cut),
    changes: Object.fromEntries(changed.map(({ source, changes }) => [source, changes])),
    checks: Object.fromEntries(changed.map(({ source }) => [source, checkAt(source, occasion)])),
    turns: turns.length,
    summarized,
    ...(hasVersion1Bridges(view.groups, occasion.settings) && { version1Bridges: true }),
    repairs: repairs.length,
    staleReasoning,
  };
}
