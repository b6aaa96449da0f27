import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { moduleFiles } from "../../../../packages/tokens/scripts/module-files.js";
import { printTable } from "../report.js";
import { createContest, reportCounts, type Results } from "./contest.js";
import { DECODERS, EXACT, type Library, type Vocabulary } from "./counters.js";

const LIBRARIES = Object.keys(EXACT) as Library[];
const ROUNDS = 5;
const REPEATED = { letter: "a", space: " ", emoji: "😀" };
const { probe, row, header } = createContest(LIBRARIES, ["windrow", "gpt-tokenizer"]);

function installedMegabytes(library: Library): number {
  const name = library === "windrow" ? "@windrow/tokens/dist" : library;
  const folder = fileURLToPath(new URL(`../../node_modules/${name}/`, import.meta.url));
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return megabytesOf(files.map((file) => join(folder, file)));
}

function megabytesOf(files: (string | URL)[]): number {
  const sizes = files.map((file) => statSync(file)).map((stat) => (stat.isFile() ? stat.size : 0));
  return sizes.reduce((sum, size) => sum + size) / 1e6;
}

export function printExact(vocabulary: Vocabulary): void {
  const rows: string[][] = [];
  for (const corpus of ["text", "transcripts", "code"]) {
    const results = probe([vocabulary, "speed", corpus], ROUNDS, 180);
    const [megabytes = NaN] = results.get("windrow") ?? [];
    reportCounts(results, corpus);
    const name = `${corpus} (${megabytes.toFixed(1)} MB)`;
    rows.push(
      row(`${name}, first pass, MB/s`, results, (result) => (1000 * megabytes) / result[2]!),
      row(`${name}, seen before, MB/s`, results, (result) => (1000 * megabytes) / result[3]!),
    );
    const decoded = probe([vocabulary, "decode", corpus], 3, 60, Object.keys(DECODERS));
    rows.push(row(`${name}, decode, MB/s`, decoded, (result) => (1000 * result[0]!) / result[1]!));
  }

  const start = probe([vocabulary, "start"], ROUNDS, 60);
  const memory = probe([vocabulary, "memory"], 3, 180);
  const sizes: Results = new Map(LIBRARIES.map((name) => [name, [installedMegabytes(name)]]));
  const entry = moduleFiles(import.meta.resolve(`@windrow/tokens/${vocabulary}`));
  rows.push(
    row("import to first count, ms by the clock", start, (result) => result[0]!),
    row("import to first count, ms of CPU", start, (result) => result[1]!),
    row("memory added, MB resident", memory, (result) => result[0]!),
    row("memory added, MB of heap and buffers", memory, (result) => result[1]!),
    row("installed, MB", sizes, (result) => result[0]!),
    row("of which this vocabulary, MB", new Map([["windrow", [megabytesOf(entry)]]]), (n) => n[0]!),
  );

  for (const [name, unit] of Object.entries(REPEATED)) {
    const results = probe([vocabulary, "repeats", unit], 1, 15);
    rows.push(
      row(`one ${name} 1M times, ms`, results, (result) => result[1]!),
      row(`one ${name}, time of 1M ÷ 100k`, results, (result) => result[1]! / result[0]!),
    );
  }
  printTable(`Exact counts, ${vocabulary}`, header, rows);
}

export function printSoak(vocabulary: Vocabulary): void {
  const results = probe([vocabulary, "soak"], 1, 900, ["windrow"]);
  const cells = results.get("windrow")?.map((megabytes) => megabytes.toFixed(1)) ?? [];
  printTable(`Memory, ${vocabulary}`, ["resident MB gained from 0.1 GB of text to 1 GB"], [cells]);
}
