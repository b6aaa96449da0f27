import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { moduleFiles } from "../../../../packages/tokens/scripts/module-files.js";
import { median, printTable } from "../report.js";
import { EXACT, type Library, type Vocabulary } from "./counters.js";

const LIBRARIES = Object.keys(EXACT) as Library[];
const RIVALS: Library[] = ["windrow", "gpt-tokenizer"];
const ROUNDS = 5;
const REPEATED = { letter: "a", space: " ", emoji: "😀" };

/** A library's medians, or nothing where it was not run, failed or ran out of time. */
type Results = Map<Library, number[] | undefined>;

function probeOnce(library: Library, args: string[], seconds: number): number[] | undefined {
  const script = fileURLToPath(new URL("probe.js", import.meta.url));
  const run = spawnSync(process.execPath, ["--expose-gc", script, library, ...args], {
    encoding: "utf8",
    timeout: 1000 * seconds,
  });
  if (run.status === 0) return JSON.parse(run.stdout) as number[];
  const cause = run.error
    ? `over ${seconds} s`
    : (/^\w*Error.*/m.exec(run.stderr)?.[0] ?? run.stderr);
  if (library === "windrow") throw new Error(`${args.join(" ")}: ${cause}`);
  console.error(`${library}, ${JSON.stringify(args.slice(1))}: ${cause}`);
  return undefined;
}

/** Takes turns between the libraries, each time in a new process. The slow ones run only once. */
function probe(args: string[], rounds: number, seconds: number, libraries = LIBRARIES): Results {
  const runs = new Map(libraries.map((library) => [library, [] as number[][]]));
  for (let round = 0; round < rounds; round++) {
    for (const [library, done] of runs) {
      if (round > 0 && (done.length < round || !RIVALS.includes(library))) continue;
      const result = probeOnce(library, args, seconds);
      if (result) done.push(result);
    }
  }
  const medians = (done: number[][]): number[] | undefined =>
    done[0]?.map((_, index) => median(done.map((result) => result[index]!)));
  return new Map([...runs].map(([library, done]) => [library, medians(done)]));
}

function row(name: string, results: Results, value: (result: number[]) => number): string[] {
  const valueOf = (library: Library): number => {
    const result = results.get(library);
    return result ? value(result) : NaN;
  };
  const ratio = valueOf("windrow") / valueOf("gpt-tokenizer");
  const cells = LIBRARIES.map(valueOf).map((n) => (isNaN(n) ? "–" : n.toFixed(n < 100 ? 1 : 0)));
  return [name, ...cells, isNaN(ratio) ? "–" : `${ratio.toFixed(2)}×`];
}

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
    const [megabytes = NaN, tokens] = results.get("windrow") ?? [];
    for (const [library, result] of results) {
      if (result && result[1] !== tokens) {
        console.error(`${library} counts ${result[1]} tokens in ${corpus}, and windrow ${tokens}.`);
      }
    }
    const name = `${corpus} (${megabytes.toFixed(1)} MB)`;
    rows.push(
      row(`${name}, first pass, MB/s`, results, (result) => (1000 * megabytes) / result[2]!),
      row(`${name}, seen before, MB/s`, results, (result) => (1000 * megabytes) / result[3]!),
    );
  }

  const start = probe([vocabulary, "start"], 2 * ROUNDS + 1, 60);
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
    const results = probe([vocabulary, "repeats", unit], 3, 20);
    rows.push(
      row(`one ${name} 1M times, ms`, results, (result) => result[1]!),
      row(`one ${name}, time of 1M ÷ 100k`, results, (result) => result[1]! / result[0]!),
    );
  }
  printTable(`Exact counts, ${vocabulary}`, ["", ...LIBRARIES, "windrow ÷ gpt-tokenizer"], rows);
}

export function printSoak(vocabulary: Vocabulary): void {
  const results = probe([vocabulary, "soak"], 1, 900, ["windrow"]);
  const cells = results.get("windrow")?.map((megabytes) => megabytes.toFixed(1)) ?? [];
  printTable(`Memory, ${vocabulary}`, ["resident MB gained from 0.1 GB of text to 1 GB"], [cells]);
}
