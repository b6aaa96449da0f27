// Usage: npm run bench -- summary [FOLDER] [LIMIT]. The method is in docs/benchmarks/summary.md.
import { statSync } from "node:fs";
import { tokensIn } from "../compaction/judge.js";
import { readTranscripts } from "../compaction/transcripts.js";
import { dataFolder, printTable } from "../report.js";
import { emptyTally, replay, type Setting, type Tally } from "./replay.js";

const SETTINGS: Record<string, Setting> = {
  "No model": {},
  "`summarize`": { summarizer: "apart" },
  "`summarize`, ahead": { summarizer: "apart", ahead: true },
  "`summarizeInContext`": { summarizer: "in context" },
  "`summarizeInContext`, ahead": { summarizer: "in context", ahead: true },
};

const folder = process.argv[2] ?? dataFolder("transcripts");
const limit = Number(process.argv[3] ?? 32_000);
if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory() || !Number.isInteger(limit)) {
  console.error("Usage: npm run bench -- summary [FOLDER of transcripts] [LIMIT in tokens]");
  process.exit(1);
}
const { transcripts: all, warnings } = await readTranscripts(folder);
for (const warning of warnings) console.error(`warning: ${warning}`);
const transcripts = all.filter(({ tokens, system }) => tokens > limit && tokensIn(system) < limit);
if (transcripts.length === 0) {
  console.error(`${folder} holds no transcript of more than ${limit} tokens.`);
  process.exit(1);
}

const tallies = new Map<string, Tally>();
for (const [name, setting] of Object.entries(SETTINGS)) {
  const tally = emptyTally();
  for (const transcript of transcripts) await replay(transcript, limit, setting, tally);
  tallies.set(name, tally);
}

const [noModel = emptyTally()] = tallies.values();
const share = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;
console.log("The summariser is a script, and each of its calls takes as long as two steps.");
printTable(
  `Replay at ${limit} tokens: ${transcripts.length} transcripts, ${noModel.requests} requests`,
  [
    ...["", "compactions", "with a new summary", "did not wait", "summary behind"],
    ...["summariser calls", "input cost", "summariser output", "unusable requests"],
  ],
  [...tallies].map(([name, tally]) => [
    name,
    String(tally.compactions),
    String(tally.summarized),
    share(tally.compactions - tally.waited, tally.compactions),
    share(tally.behind, tally.compactions),
    String(tally.calls),
    `${(tally.cost / noModel.cost).toFixed(3)}×`,
    `${Math.round(tally.outputTokens / 1000)}k`,
    String(tally.unusable),
  ]),
);
