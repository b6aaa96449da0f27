// Runs probe.ts for several libraries, and sets their figures side by side.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { median } from "../report.js";

/** A library's medians, or nothing where it was not run, failed or ran out of time. */
export type Results = Map<string, number[] | undefined>;

interface Contest {
  header: string[];
  /** Takes turns between the libraries, each time in a new process. */
  probe: (args: string[], rounds: number, seconds: number, only?: string[]) => Results;
  row: (name: string, results: Results, value: (result: number[]) => number) => string[];
}

function probeOnce(library: string, args: string[], seconds: number): number[] | undefined {
  const script = fileURLToPath(new URL("probe.js", import.meta.url));
  const run = spawnSync(process.execPath, ["--expose-gc", script, library, ...args], {
    encoding: "utf8",
    timeout: 1000 * seconds,
  });
  if (run.status === 0) return JSON.parse(run.stdout) as number[];
  const cause = run.error
    ? `over ${seconds} s`
    : (/^\w*Error.*/m.exec(run.stderr)?.[0] ?? run.stderr.slice(-300));
  if (library === "windrow") throw new Error(`${args.join(" ")}: ${cause}`);
  console.error(`${library}, ${JSON.stringify(args)}: ${cause}`);
  return undefined;
}

/** The ratio is of the first two libraries. Those that are not `repeated` run only once. */
export function createContest(libraries: string[], repeated: string[]): Contest {
  return {
    header: ["", ...libraries, libraries.slice(0, 2).join(" ÷ ")],

    probe(args, rounds, seconds, only = libraries) {
      const runs = new Map(only.map((library) => [library, [] as number[][]]));
      for (let round = 0; round < rounds; round++) {
        for (const [library, done] of runs) {
          if (round > 0 && (done.length < round || !repeated.includes(library))) continue;
          const result = probeOnce(library, args, seconds);
          if (result) done.push(result);
        }
      }
      const medians = (done: number[][]): number[] | undefined =>
        done[0]?.map((_, index) => median(done.map((result) => result[index]!)));
      return new Map([...runs].map(([library, done]) => [library, medians(done)]));
    },

    row(name, results, value) {
      const values = libraries.map((library) => {
        const result = results.get(library);
        return result ? value(result) : NaN;
      });
      const ratio = values[0]! / values[1]!;
      const cells = values.map((n) => (isNaN(n) ? "–" : n.toFixed(n < 100 ? 1 : 0)));
      return [name, ...cells, isNaN(ratio) ? "–" : `${ratio.toFixed(2)}×`];
    },
  };
}

/** A library that counts differently has not done the same work. The count is each second figure. */
export function reportCounts(results: Results, subject: string): void {
  const tokens = results.get("windrow")?.[1];
  for (const [library, result] of results) {
    if (result && result[1] !== tokens) {
      console.error(`${library} counts ${result[1]} tokens in ${subject}, and windrow ${tokens}.`);
    }
  }
}
