import { ContextTooSmallError } from "./errors.js";
import { emptyLedger } from "./read/ledger.js";
import type { Settings } from "./options.js";
import { recapMessage } from "./recap/compose.js";
import { summaryRoom, withoutRemarks } from "./recap/fit.js";
import { FRAMING } from "./size/request.js";
import type { SummaryReceipt } from "./receipt.js";
import { firstThatCouldStay, QUARTER, recentTurns } from "./stages/bounds.js";
import { clipOversizedItems, squeeze, unclippableTokens } from "./stages/clip.js";
import { planFold } from "./stages/fold.js";
import { maskOldest } from "./stages/mask.js";
import { dropStaleReasoning, firstEdit } from "./view/stale-reasoning.js";
import { newestStep } from "./view/steps.js";
import { withBridges } from "./view/bridges.js";
import { isHeld, looseTokens, type Entry, type Group } from "./view/entry.js";
import { looseTokensOf, tokensOf, type View } from "./view/view.js";

export interface Shrunk {
  view: View;
  /** How many messages went into the recap. */
  folded: number;
  summary?: SummaryReceipt;
}

/** A compaction that has left room for a model's summary. */
export interface Draft {
  /** The messages that it takes out of the request, wholly or in part, oldest first. */
  leaving: Entry[];
  /** The most tokens that the summary may take. */
  room: number;
  /** The result with `summary` in place of any earlier one. It fits whatever the summary's length. */
  withSummary: (summary: string) => Shrunk;
}

interface Room {
  /** What the system prompt, tools and pins leave of the limit. */
  room: number;
  aim: number;
}

/** Applies `stage` to the groups from `start` up to `end`, if the view is still over the aim. */
function within(
  view: View,
  [start, end]: [number, number],
  aim: number,
  stage: (groups: Group[], excess: number) => Group[],
): View {
  const { groups } = view;
  const excess = looseTokensOf(view) - aim;
  if (excess <= 0 || start >= end) return view;
  return {
    ...view,
    groups: [
      ...groups.slice(0, start),
      ...stage(groups.slice(start, end), excess),
      ...groups.slice(end),
    ],
  };
}

/**
 * Clips what can be neither masked nor folded: the newest step, and what shares a group with a pin.
 * Their text may take half of the aim, or all that the older turns leave of it.
 */
function clipWhatStays(view: View, { room, aim }: Room, settings: Settings): View {
  const newest = newestStep(view.groups);
  const stays = (group: Group, index: number): boolean => index >= newest || isHeld(group);
  const staying = view.groups.filter(stays);
  const others = looseTokensOf(view) - looseTokens(staying);
  const unclippable = unclippableTokens(staying, settings);
  const bridges = looseTokens(withBridges(staying, settings)) - looseTokens(staying);
  const leastRecap = recapMessage({ folded: 1e6, ledger: emptyLedger() }, 0, settings).entry.tokens;
  const forOthers = Math.min(others, Math.max(leastRecap + bridges, (room - unclippable) / 2));
  const budget = Math.min(Math.max(unclippable + aim / 2, aim - others), room - forOthers);
  const clipped = squeeze(staying, budget, settings).values();
  return {
    ...view,
    groups: view.groups.map((group, index) =>
      stays(group, index) ? (clipped.next().value ?? group) : group,
    ),
  };
}

function tooSmall(view: View, { maxTokens }: Settings): ContextTooSmallError {
  const { system, tools, framing } = view.fixed;
  const recap = view.recap?.entry.tokens ?? 0;
  return new ContextTooSmallError(maxTokens, {
    system,
    tools,
    pins: tokensOf(view) - looseTokensOf(view) - system - tools - framing,
    newestStep: looseTokens(view.groups),
    framing: framing + recap,
  });
}

/** Runs the stages on a view that is too large, cheapest first, until it meets the aim. */
function run(start: View, settings: Settings): Shrunk & { draft?: Draft } {
  const room = Math.max(0, settings.maxTokens - (tokensOf(start) - looseTokensOf(start)));
  const aim = Math.floor(room * settings.budgetRatio);
  const fits = (view: View): boolean => tokensOf(view) <= settings.maxTokens;
  const from = firstThatCouldStay(start.groups, aim, settings);

  let view = within(start, [from, newestStep(start.groups)], aim, (groups, excess) =>
    clipOversizedItems(groups, { cap: Math.floor(aim * QUARTER), excess }, settings),
  );
  if (looseTokensOf(view) > aim) view = clipWhatStays(view, { room, aim }, settings);
  // Where a fold is certain, it masks the turns that it keeps, and no time goes on the others.
  if (from === 0) {
    view = within(view, [0, recentTurns(view.groups, aim)], aim, (groups, excess) =>
      maskOldest(groups, excess, settings),
    );
  }
  const withoutStale = (source: number): View => ({
    ...view,
    groups: dropStaleReasoning(view.groups, source, settings),
  });
  const unfolded = from === 0 ? withoutStale(firstEdit(start.groups, view.groups)) : view;
  if (from === 0 && looseTokensOf(unfolded) <= aim && fits(unfolded))
    return { view: unfolded, folded: 0 };

  const fold = planFold(withoutStale(0), from, aim, settings);
  const { kept, folded, recap } = fold;
  const recapRoom = Math.min(fold.recapRoom, room - looseTokens(kept));
  const plain = {
    ...view,
    groups: kept,
    recap: recapMessage(recap, recapRoom, settings),
  };
  const needless = (folded.length === 0 && !view.recap) || tokensOf(unfolded) <= tokensOf(plain);
  if (from === 0 && needless) {
    if (!fits(unfolded)) throw tooSmall(unfolded, settings);
    return { view: unfolded, folded: 0 };
  }
  if (!fits(plain)) throw tooSmall(plain, settings);

  const lost = folded.filter(({ role }) => role === "system").length;
  const warnings =
    lost > 0 ? [`${lost} system messages beside the prompt were folded. Pin one to keep it.`] : [];
  const result = {
    view: { ...plain, warnings: [...view.warnings, ...warnings] },
    folded: fold.given,
  };
  const gone = new Set(folded);
  const ledger = withoutRemarks(recap.ledger);
  const draft: Draft = {
    leaving: start.groups.flat().filter(({ original }) => gone.has(original)),
    room: summaryRoom(recap.ledger, recapRoom - FRAMING.message, settings),
    withSummary: (summary) => ({
      ...result,
      view: {
        ...result.view,
        recap: recapMessage({ ...recap, ledger, summary }, recapRoom, settings),
      },
    }),
  };
  return { ...result, draft };
}

/** Compacts a view that is too large, with no model. */
export function shrink(start: View, settings: Settings): Shrunk {
  const { view, folded } = run(start, settings);
  return { view, folded };
}

/** The same, with room left for a summary. */
export function draftForSummary(start: View, settings: Settings): Draft {
  const { draft, ...plain } = run(start, settings);
  return draft ?? { leaving: [], room: 0, withSummary: () => plain };
}
