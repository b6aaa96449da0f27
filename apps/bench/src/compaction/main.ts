// The method is in docs/benchmarks/compaction.md.
import { statSync } from "node:fs";
import { parseArgs } from "node:util";
import { dataFolder } from "../report.js";
import { findCommonNames } from "./common-names.js";
import { ENTRIES } from "./entries.js";
import { createHindsight } from "./hindsight.js";
import { printReplay } from "./tables.js";
import { readTranscripts } from "./transcripts.js";

const USAGE =
  "Usage: npm run bench -- compaction [FOLDER] [--limits 8k,16k,32k] [--only windrow,trim-60]";

function fail(message: string): never {
  console.error(`${message}\n${USAGE}`);
  process.exit(2);
}

function readArguments(): { folder?: string | undefined; limits: string; only?: string } {
  const options = {
    limits: { type: "string", default: "8k,16k,32k" },
    only: { type: "string" },
  } as const;
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    return positionals.length > 1
      ? fail("Name only one folder.")
      : { ...values, folder: positionals[0] };
  } catch (error) {
    return fail((error as Error).message);
  }
}

const { folder = dataFolder("transcripts"), ...asked } = readArguments();
const limits = asked.limits.split(",").map((limit) => Number(limit.replace(/k$/i, "e3")));
if (!limits.every((limit) => Number.isInteger(limit) && limit > 0))
  fail("--limits takes numbers of tokens, such as 8k,32000.");
const ids = ENTRIES.map(({ id }) => id);
const entries = (asked.only?.split(",") ?? ids).map(
  (name) => ENTRIES.find(({ id }) => id === name) ?? fail(`--only takes some of ${ids.join(",")}.`),
);
if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) fail(`${folder} is not a folder.`);

const { transcripts, warnings } = await readTranscripts(folder);
for (const warning of warnings) console.error(`warning: ${warning}`);
if (transcripts.length === 0) fail(`${folder} holds no transcript in a .json or .jsonl file.`);

console.log("A step is served if its request still shows what the recorded agent went on to use.");
console.log("This counts text that survives. It does not show that an agent finishes its task.");
const isCommon = findCommonNames(transcripts);
const hindsights = new Map(transcripts.map((each) => [each, createHindsight(each, isCommon)]));
for (const limit of limits) await printReplay(hindsights, entries, limit);
