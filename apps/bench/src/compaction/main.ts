// Usage: npm run bench -- compaction [FOLDER]. The method is in docs/benchmarks/compaction.md.
import { statSync } from "node:fs";
import { dataFolder, printMachine } from "../report.js";
import { sum } from "./chat.js";
import { short, whole } from "./figures.js";
import { printReplay } from "./replay-table.js";
import { printHeadline, printLosses, score, type Board } from "./scoreboard.js";
import { readTranscripts } from "./transcripts.js";

const LIMITS = [8000, 32_000, 128_000];
const REPLAY_LIMIT = 32_000;

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

const folder = process.argv[2] ?? dataFolder("transcripts");
if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
  fail(`${folder} is not a folder. Usage: npm run bench -- compaction [FOLDER]`);
}
const { transcripts, warnings } = await readTranscripts(folder);
for (const warning of warnings) console.error(`warning: ${warning}`);
if (transcripts.length === 0) fail(`${folder} holds no transcript in a .json or .jsonl file.`);

const tokens = sum(transcripts, (each) => each.tokens);
const facts = sum(transcripts, (each) => each.facts.length);
printMachine();
console.log(
  `Transcripts: ${transcripts.length}. Tokens: ${short(tokens)}. Facts: ${whole(facts)}.`,
);
console.log(
  facts > 0
    ? "The summariser is a script. Facts kept means strings that survive, not task success."
    : "The summariser is a script. To score facts, put a NAME.facts.json beside each transcript.",
);

const boards: Board[] = [];
for (const limit of LIMITS) {
  const board = await score(transcripts, limit);
  if (board) boards.push(board);
}
if (facts > 0 && boards.length > 0) {
  printHeadline(boards);
  printLosses(boards);
}
await printReplay(transcripts, REPLAY_LIMIT);
