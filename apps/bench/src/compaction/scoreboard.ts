import { printTable } from "../report.js";
import { sum } from "./chat.js";
import { SCOREBOARD, type Entry } from "./entries.js";
import { mean, percent, shareKept, short, whole } from "./figures.js";
import { run, standingAt, type Run } from "./run.js";
import type { Transcript } from "./transcripts.js";

interface Row {
  entry: Entry;
  runs: Run[];
}

export interface Board {
  limit: number;
  rows: Row[];
}

const WARM_UP = 2;

const usable = (runs: Run[]): Run[] => runs.filter(({ verdict }) => verdict === "usable");

/** Runs every entry at `limit` and prints the results. No board where no transcript can be run. */
export async function score(all: Transcript[], limit: number): Promise<Board | undefined> {
  const standing = (is: string): Transcript[] => all.filter((t) => standingAt(t, limit) === is);
  const transcripts = standing("run");
  const rows: Row[] = [];
  for (const entry of transcripts.length > 0 ? SCOREBOARD : []) {
    rows.push({ entry, runs: await bestRuns(entry, transcripts, limit) });
  }

  if (rows.length > 0) printBoard({ limit, rows }, transcripts);
  else console.log(`\nNothing to run at ${short(limit)}.`);
  console.log(`\nNot run at ${short(limit)}: ${standing("fits").length} that fit already.`);
  for (const { name } of standing("impossible")) {
    console.log(`Not run: ${name}, whose system prompt alone fills the limit.`);
  }
  return rows.length > 0 ? { limit, rows } : undefined;
}

async function bestRuns(entry: Entry, transcripts: Transcript[], limit: number): Promise<Run[]> {
  const tries: Run[][] = [];
  for (const contender of entry.settings) {
    // Not kept: the first calls pay for compiling the code.
    for (const transcript of transcripts.slice(0, WARM_UP)) await run(contender, transcript, limit);
    const runs: Run[] = [];
    for (const transcript of transcripts) runs.push(await run(contender, transcript, limit));
    tries.push(runs);
  }
  tries.sort((a, b) => shareKept(b) - shareKept(a) || usable(b).length - usable(a).length);
  return tries[0] ?? [];
}

function usableCell(runs: Run[]): string {
  const verdicts = runs.map(({ verdict }) => verdict).filter((verdict) => verdict !== "usable");
  const faults = [...new Set(verdicts)].map(
    (fault) => `${verdicts.filter((verdict) => verdict === fault).length} ${fault}`,
  );
  const reasons = faults.length > 0 ? ` (${faults.join(", ")})` : "";
  return `${usable(runs).length}/${runs.length}${reasons}`;
}

function printBoard({ limit, rows }: Board, transcripts: Transcript[]): void {
  const kinds = [
    ...new Set(transcripts.flatMap(({ facts }) => facts.map(({ kind }) => kind))),
  ].sort();
  const factColumns = kinds.length > 0 ? ["facts", ...kinds, "facts if usable"] : [];
  const factCells = (runs: Run[]): string[] => [
    percent(shareKept(runs)),
    ...kinds.map((kind) => percent(shareKept(runs, kind))),
    percent(shareKept(usable(runs))),
  ];
  printTable(
    `At ${short(limit)}`,
    ["", "usable", ...factColumns, "limit used", "calls", "tokens sent", "largest prompt", "ms"],
    rows.map(({ entry, runs }) => {
      const prompts = runs.flatMap((run) => run.prompts);
      const largest = prompts.reduce((a, b) => Math.max(a, b), 0);
      const sent = short(sum(prompts, (tokens) => tokens));
      return [
        entry.name,
        usableCell(runs),
        ...(kinds.length > 0 ? factCells(runs) : []),
        percent(mean(usable(runs).map(({ tokens }) => tokens / limit)), 0),
        ...(prompts.length > 0 ? [whole(prompts.length), sent, whole(largest)] : ["–", "–", "–"]),
        whole(mean(runs.map(({ cpuMs }) => cpuMs))),
      ];
    }),
  );
}

export function printHeadline(boards: Board[]): void {
  const cell = ({ runs }: Row): string =>
    `${percent(shareKept(runs))} (${usable(runs).length}/${runs.length})`;
  printTable(
    "Facts kept (usable runs)",
    ["", ...boards.map(({ limit }) => short(limit))],
    SCOREBOARD.map((entry) => [
      entry.name,
      ...boards.flatMap(({ rows }) => rows.filter((row) => row.entry === entry).map(cell)),
    ]),
  );
}

/** Each transcript on which some peer keeps more facts than the first entry, with the best of them. */
export function printLosses(boards: Board[]): void {
  const losses = boards.flatMap(({ limit, rows }) =>
    (rows[0]?.runs ?? []).flatMap((ours, index) => {
      const [best] = rows
        .filter(({ entry }) => entry.isPeer)
        .map(({ entry, runs }) => ({ entry, share: shareKept(runs.slice(index, index + 1)) }))
        .sort((a, b) => b.share - a.share);
      const share = shareKept([ours]);
      if (!best || !(best.share > share)) return [];
      const cells = [percent(share), percent(best.share), best.entry.name];
      return [[short(limit), ours.transcript.name, ...cells]];
    }),
  );
  if (losses.length === 0) return;
  const header = ["limit", "transcript", "Windrow, no model", "best peer", ""];
  printTable("Where a peer keeps more", header, losses);
}
