import { printTable } from "../report.js";
import type { Entry } from "./entries.js";
import { mean, percent, short, whole } from "./figures.js";
import { type Hindsight, type Served } from "./hindsight.js";
import { canReplay, replay, type Outcome } from "./replay.js";
import type { Transcript } from "./transcripts.js";

const verdicts = (outcomes: Outcome[], column: keyof Served): number[] =>
  outcomes.flatMap((outcome) => outcome[column].map(Number));

function toRow({ name, needsModel }: Entry, outcomes: Outcome[]): string[] {
  const served = (column: keyof Served): string =>
    needsModel ? "not scored" : percent(mean(verdicts(outcomes, column)));
  return [
    name,
    served("inContext"),
    served("edits"),
    whole(mean(outcomes.map(({ cost }) => cost))),
    served("steps"),
    whole(mean(outcomes.map(({ tokens }) => tokens))),
    whole(outcomes.filter(({ isFault }) => isFault).length),
  ];
}

/** Replays every transcript that outgrows `limit` through each entry, and prints one table. */
export async function printReplay(
  hindsights: Map<Transcript, Hindsight>,
  entries: Entry[],
  limit: number,
): Promise<void> {
  const transcripts = [...hindsights].filter(([transcript]) => canReplay(transcript, limit));
  if (transcripts.length === 0) {
    console.log(
      `\nAt ${short(limit)}, no transcript outgrows the limit with a system prompt under half of it.`,
    );
    return;
  }
  const rows: string[][] = [];
  let outcomes: Outcome[] = [];
  for (const entry of entries) {
    outcomes = [];
    for (const [transcript, hindsight] of transcripts) {
      outcomes.push(...(await replay(entry.contender, transcript, hindsight, limit)));
    }
    rows.push(toRow(entry, outcomes));
  }
  printTable(
    `At ${short(limit)}`,
    ["", "steps served", "edits served", "cost", "steps, bare values too", "size", "faults"],
    rows,
  );
  console.log(
    `\nTranscripts: ${transcripts.length}. Requests: ${whole(outcomes.length)}. ` +
      `Steps: ${whole(verdicts(outcomes, "steps").length)}. Edits: ${whole(verdicts(outcomes, "edits").length)}.`,
  );
}
