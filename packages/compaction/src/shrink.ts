import { fitWhatStays } from "./choose/newest-step.js";
import { chooseTurns, type Turns } from "./choose/turns.js";
import { OUTPUT_TOKEN_CAP } from "./constants.js";
import { ContextTooSmallError } from "./errors.js";
import { fill, spareRoom, type Filled, type Job } from "./fill.js";
import type { Settings } from "./options.js";
import { noFacts } from "./read/facts.js";
import { createReader } from "./read/read.js";
import type { SummaryReceipt } from "./receipt.js";
import { withBridges, withoutBridges } from "./view/bridges.js";
import { looseTokens, type Entry, type Group } from "./view/entry.js";
import { dropStaleReasoning, firstEdit } from "./view/stale-reasoning.js";
import { looseTokensOf, tokensOf, type View } from "./view/view.js";
import { SHARES } from "./weigh/weights.js";
import { tokensWhenMasked } from "./write/masks.js";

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

/** Less unused room than this share of the aim is not worth choosing again for. */
const LEAST_UNUSED = 0.1;

/** In characters. Older results are only skimmed, so that the time follows the limit. */
const READ_CLOSELY = { least: 200_000, perTokenOfAim: 5 };

export function createJob(start: View, settings: Settings): Job {
  const room = Math.max(0, settings.maxTokens - (tokensOf(start) - looseTokensOf(start)));
  const messages = withoutBridges(start.groups)
    .flat()
    .map(({ original }) => original);
  const aim = Math.floor(room * settings.budgetRatio);
  const closely = Math.max(READ_CLOSELY.least, READ_CLOSELY.perTokenOfAim * aim);
  const read = createReader(start.recap?.content.facts ?? noFacts(), messages, settings, closely);
  return { start, read, room, aim, settings };
}

function tooSmall(view: View, { maxTokens }: Settings): ContextTooSmallError {
  const { system, tools, framing } = view.fixed;
  return new ContextTooSmallError(maxTokens, {
    system,
    tools,
    pins: tokensOf(view) - looseTokensOf(view) - system - tools - framing,
    newestStep: looseTokens(view.groups),
    framing: framing + (view.recap?.entry.tokens ?? 0),
  });
}

/** The view with `groups` in place of its own, and nothing folded or masked. */
function unfolded({ start, settings }: Job, groups: readonly Group[]): View {
  const valid = dropStaleReasoning(
    groups,
    firstEdit(withoutBridges(start.groups), groups),
    settings,
  );
  return { ...start, groups: withBridges(valid, settings) };
}

function finish({ settings }: Job, { view, folded }: Shrunk, turns?: Turns): Shrunk {
  if (tokensOf(view) > settings.maxTokens) throw tooSmall(view, settings);
  const lost = turns?.folded.filter(({ original }) => original.role === "system").length;
  const warnings = lost
    ? [`${lost} system messages beside the prompt were folded. Pin one to keep it.`]
    : [];
  return { view: { ...view, warnings: [...view.warnings, ...warnings] }, folded };
}

/** Compacts a view that is too large, with no model. */
export function shrink(start: View, settings: Settings): Shrunk {
  if (start.leaveAlone) return { view: start, folded: 0 };
  const job = createJob(start, settings);
  const { aim } = job;
  if (looseTokensOf(start) <= aim) return finish(job, { view: start, folded: 0 });
  const groups = fitWhatStays(start, job, settings);
  const clipped = unfolded(job, groups);
  const fits = (view: View): boolean => tokensOf(view) <= settings.maxTokens;
  if (looseTokensOf(clipped) <= aim) return finish(job, { view: clipped, folded: 0 });

  const whenMasked = (group: Group): number => tokensWhenMasked(group, settings);
  function attempt(floor: number, mayMask = true): Filled & { turns: Turns } {
    const turns = chooseTurns(groups, {
      aim,
      floor,
      whenMasked: mayMask ? whenMasked : undefined,
      hasRecap: start.recap !== undefined,
    });
    return { ...fill(job, turns), turns };
  }
  let best = attempt(aim * SHARES.newestTurns);
  if (!fits(best.view)) best = attempt(0, false);
  else if (best.unused > aim * LEAST_UNUSED && best.turns.folded.length > 0) {
    const longer = attempt(looseTokens(best.view.groups) + best.unused);
    if (fits(longer.view)) best = longer;
  }
  return tokensOf(clipped) <= tokensOf(best.view)
    ? finish(job, { view: clipped, folded: 0 })
    : finish(job, best, best.turns);
}

/** Turns that came after a summary was written ahead stay, if they leave the recap its share. */
function roomForUnread(groups: readonly Group[], { aim, settings }: Job): number {
  const { keepFrom = Infinity } = settings;
  const tokens = looseTokens(groups.filter((group) => (group.at(-1)?.source ?? -1) >= keepFrom));
  return tokens <= aim * (1 - SHARES.recap) ? tokens : 0;
}

/** The same, with room left for a summary. Nothing is masked, so that one summary covers all that leaves. */
export function draftForSummary(start: View, settings: Settings): Draft {
  const without: Draft = { leaving: [], room: 0, withSummary: () => shrink(start, settings) };
  if (start.leaveAlone) return without;
  const job = createJob(start, settings);
  const groups = fitWhatStays(start, job, settings);
  const turns = chooseTurns(groups, {
    aim: job.aim,
    floor: Math.max(job.aim * SHARES.newestTurnsWithSummary, roomForUnread(groups, job)),
    whenMasked: undefined,
    hasRecap: true,
  });
  const isNeedless = turns.folded.length === 0 && !start.recap;
  if (isNeedless || (settings.force && looseTokensOf(start) <= job.aim)) return without;

  const whole = new Set(turns.kept.flat());
  const spare = spareRoom(job, looseTokens(withBridges(turns.kept, settings)));
  return {
    leaving: withoutBridges(start.groups)
      .flat()
      .filter((entry) => !whole.has(entry)),
    room: Math.floor(Math.min(OUTPUT_TOKEN_CAP, job.aim * SHARES.summary, spare / 2)),
    withSummary(summary) {
      const filled = fill(job, turns, summary);
      return tokensOf(filled.view) <= settings.maxTokens
        ? finish(job, filled, turns)
        : shrink(start, settings);
    },
  };
}
