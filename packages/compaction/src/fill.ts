// Read, weigh, choose, write: what is kept of the turns that do not stay as they are.
import type { Part } from "@windrow/messages";
import { choose } from "./choose/choose.js";
import type { Turns } from "./choose/turns.js";
import { clipOversized } from "./clip/clip.js";
import { isStandIn } from "./markers.js";
import { shrinkToFit } from "./numbers.js";
import type { Settings } from "./options.js";
import type { Reader } from "./read/read.js";
import { preambleFor, writeRecap } from "./recap/write.js";
import { withBridges } from "./view/bridges.js";
import { madeEntry, type Group } from "./view/entry.js";
import { dropStaleReasoning, firstEdit } from "./view/stale-reasoning.js";
import { looseTokensOf, type View } from "./view/view.js";
import { weigh, type Situation } from "./weigh/weigh.js";
import { SHARES } from "./weigh/weights.js";
import { byFact, excerptOfFacts, type Chosen } from "./write/excerpts.js";
import { createMasks } from "./write/masks.js";

/** With less room than this, a recap does without the line that explains it, and with fewer counts. */
const LEAST_EXPLAINED = 300;
/** A summary that must be cut to fewer tokens than this would be a marker alone. */
const LEAST_SUMMARY = 40;

export interface Job {
  /** The view that is being compacted. */
  start: View;
  read: Reader;
  /** What the system prompt, tools and pins leave of the limit, and how much of that to fill. */
  room: number;
  aim: number;
  settings: Settings;
}

export interface Filled {
  view: View;
  /** How many of the caller's messages went into the recap. */
  folded: number;
  /** The tokens for which nothing was worth keeping. */
  unused: number;
}

function shownTexts(
  groups: readonly Group[],
  masked: ReadonlyMap<Part, number>,
): Situation["shown"] {
  const parts = groups
    .flat()
    .flatMap((entry) =>
      entry.parts.filter((part, index) => part && !masked.has(entry.original.parts[index] ?? part)),
    );
  return parts.flatMap((part) => {
    if (part?.type === "text") return { text: part.text, isSource: false };
    const { input = "", output = "" } = part as { input?: string; output?: string };
    return { text: `${input}\n${output}`, isSource: true };
  });
}

function fitSummary(
  summary: string | undefined,
  room: number,
  settings: Settings,
): string | undefined {
  if (!summary || settings.count(summary) <= room) return summary;
  return room < LEAST_SUMMARY
    ? undefined
    : clipOversized(summary, Math.floor(room), { count: settings.count });
}

/** How many tokens the recap and the excerpts may take, beside turns that take `kept`. */
export function spareRoom({ room, aim }: Job, kept: number): number {
  return Math.floor(Math.min(room - kept, Math.max(aim - kept, aim * SHARES.recap)));
}

/** `summary` stands in place of any earlier one. */
export function fill(job: Job, turns: Turns, summary = job.start.recap?.content.summary): Filled {
  const { start, read, room, aim, settings } = job;
  const staying = new Set(turns.kept.flat().map(({ original }) => original));
  const facts = read((message) => staying.has(message));
  const masks = createMasks(turns.masked, facts, settings);
  const folded = turns.folded.filter(({ original }) => !isStandIn(original)).length;
  const hasRecap = start.recap !== undefined || turns.folded.length > 0 || summary !== undefined;

  function writeTurns(chosen: Chosen): Group[] {
    const groups = masks.apply(turns.kept, chosen);
    const valid = dropStaleReasoning(
      groups,
      hasRecap ? 0 : firstEdit(start.groups, groups),
      settings,
    );
    return withBridges(valid, settings);
  }
  const leastTurns = looseTokensOf({ ...start, recap: undefined, groups: writeTurns(new Map()) });
  const spare = spareRoom(job, leastTurns);
  const preamble = spare < LEAST_EXPLAINED ? "" : preambleFor(facts, settings.recallTool);
  const shownSummary = fitSummary(
    summary,
    Math.min(spare / 2, spare - 2 * LEAST_SUMMARY),
    settings,
  );

  function write(chosen: Chosen): View {
    const groups = writeTurns(chosen);
    if (!hasRecap) return { ...start, groups };
    const content = {
      folded: (start.recap?.content.folded ?? 0) + folded,
      facts: excerptOfFacts(facts, chosen),
      summary: shownSummary,
    };
    const { requests = 0 } = content.facts.omitted;
    const text = writeRecap(
      preamble ? content : { ...content, facts: { ...content.facts, omitted: { requests } } },
      preamble,
    );
    return { ...start, groups, recap: { entry: madeEntry("user", text, settings), content, text } };
  }
  const least = looseTokensOf(write(new Map()));
  const budget = Math.max(0, leastTurns + spare - least);
  const stretch = Math.max(budget, Math.min(room - least, budget + (room - aim) * SHARES.stretch));
  const shown = [
    ...shownTexts(turns.kept, masks.parts),
    { text: shownSummary ?? "", isSource: false },
  ];
  const picks = choose(
    weigh(facts, { count: settings.count, shown, masked: masks.parts }),
    budget,
    stretch,
  );

  const total = picks.at(-1)?.total ?? 0;
  const within = (allowance: number): View =>
    write(byFact(picks.filter((pick) => pick.total <= allowance).map(({ piece }) => piece)));
  const view = shrinkToFit(within, (made) => looseTokensOf(made) - least, {
    allowance: total,
    budget: total > budget ? stretch : budget,
  });
  return { view, folded, unused: aim - looseTokensOf(view) };
}
