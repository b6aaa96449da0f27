import { printTable } from "../report.js";
import { sum } from "./chat.js";
import { NEVER, REPLAY, TRIMMING } from "./entries.js";
import { percent, shareKept, short, whole } from "./figures.js";
import { costOf, replay, type Prices, type Replay } from "./replay.js";
import { standingAt } from "./run.js";
import type { Transcript } from "./transcripts.js";

const USUAL: Prices = { write: 1.25, read: 0.1 };
const OTHER_PRICES: Prices[] = [
  { write: 1, read: 0.1 },
  { write: 2, read: 0.1 },
  { write: 1.25, read: 0.05 },
  { write: 1.25, read: 0.025 },
  { write: 1, read: 1 },
];

export async function printReplay(all: Transcript[], limit: number): Promise<void> {
  const transcripts = all.filter((transcript) => standingAt(transcript, limit) === "run");
  if (transcripts.length === 0) return;
  const results = new Map<string, Replay[]>();
  for (const [name, contender] of Object.entries(REPLAY)) {
    const replays: Replay[] = [];
    for (const transcript of transcripts) replays.push(await replay(contender, transcript, limit));
    results.set(name, replays);
  }

  const [never = [], trimming = []] = [results.get(NEVER), results.get(TRIMMING)];
  const cost = (replays: Replay[], prices = USUAL): number =>
    sum(replays, (each) => costOf(each, prices));
  const ratio = (replays: Replay[], to: Replay[], prices = USUAL): string =>
    `${(cost(replays, prices) / cost(to, prices)).toFixed(3)}×`;
  const dearer = (replays: Replay[]): number =>
    replays.filter((each, index) => cost([each]) > cost(never.slice(index, index + 1))).length;

  const requests = whole(sum(never, (each) => each.requests));
  printTable(
    `Replay at ${short(limit)}: ${transcripts.length} transcripts, ${requests} requests`,
    [
      ...["", "unusable requests", "extend the last", "summariser calls", "cost"],
      ...["to trimming", "to never", "runs dearer than never", "facts at the end"],
    ],
    [...results].map(([name, replays]) => [
      name,
      whole(sum(replays, ({ unusable }) => unusable)),
      percent(shareExtending(replays)),
      whole(sum(replays, ({ prompts }) => prompts.length)),
      short(Math.round(cost(replays))),
      ratio(replays, trimming),
      ratio(replays, never),
      String(dearer(replays)),
      name === NEVER ? "–" : percent(shareKept(replays)),
    ]),
  );
  printTable(
    "Cost beside never compacting, at other prices (write, read)",
    ["", ...OTHER_PRICES.map(({ write, read }) => `${write}, ${read}`)],
    [...results]
      .filter(([name]) => name !== NEVER)
      .map(([name, replays]) => [name, ...OTHER_PRICES.map((at) => ratio(replays, never, at))]),
  );
}

/** A run's first request has nothing to extend. A refused one extends nothing. */
function shareExtending(replays: Replay[]): number {
  const extending = sum(replays, ({ bills }) => bills.filter((bill) => bill.extendsLast).length);
  return extending / sum(replays, ({ requests }) => requests - 1);
}
