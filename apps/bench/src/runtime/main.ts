// Usage: npm run bench -- runtime [ROUNDS]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median, printMachine, printTable } from "../report.js";

const rounds = Math.max(1, Number(process.argv[2]) || 7);
/** Only the bare loop and the memory store are close enough to need many rounds. */
const fewRounds = Math.min(3, rounds);
const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
const LABELS: Record<string, string> = {
  fetch: "bare `fetch` loop",
  memory: "Windrow, memory store",
  file: "Windrow, file store",
  "ai-sdk": "AI SDK `streamText`",
};

const server = spawn(process.execPath, [beside("server.js")], {
  stdio: ["pipe", "pipe", "inherit"],
});
const url = `http://127.0.0.1:${String((await once(server.stdout, "data"))[0]).trim()}/v1`;
const STORE = mkdtempSync(join(tmpdir(), "windrow-bench-"));

/** For each loop, a function from a span of steps to the median CPU time of one. Rounds interleave. */
function measure(
  names: string[],
  steps: number,
  window: number,
  roundsOf: (name: string) => number = () => fewRounds,
): ((from: number, to: number) => number)[] {
  const runs = names.map((): number[][] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, name] of names.entries()) {
      if (round >= roundsOf(name)) continue;
      const args = [beside("loop.js"), name, url, `${steps}`, `${window}`];
      const output = execFileSync(process.execPath, args, { encoding: "utf8", env: { STORE } });
      runs[index]!.push(JSON.parse(output) as number[]);
    }
  }
  return runs.map(
    (all) => (from, to) => median(all.map((marks) => (marks[to]! - marks[from]!) / (to - from))),
  );
}

try {
  printMachine();
  const names = Object.keys(LABELS);
  const costs = measure(names, 500, 1_000_000, (name) =>
    name === "fetch" || name === "memory" ? rounds : fewRounds,
  );
  printTable(
    "500 steps, with no compaction",
    ["loop", "CPU ms a step", "× bare", "first step, ms", "later steps, × bare"],
    costs.map((cost, index) => [
      LABELS[names[index]!]!,
      cost(0, 500).toFixed(2),
      (cost(0, 500) / costs[0]!(0, 500)).toFixed(2),
      cost(0, 1).toFixed(0),
      (cost(1, 500) / costs[0]!(1, 500)).toFixed(2),
    ]),
  );

  const stores = ["memory", "file"];
  printTable(
    "2,000 steps in a window of 16,000, compactions included",
    ["loop", "CPU ms, steps 200–400", "steps 1,800–2,000", "ratio"],
    measure(stores, 2000, 16_000).map((cost, index) => {
      const [early, late] = [cost(200, 400), cost(1800, 2000)];
      return [
        LABELS[stores[index]!]!,
        ...[early, late, late / early].map((value) => value.toFixed(2)),
      ];
    }),
  );
} finally {
  server.stdin.end();
  rmSync(STORE, { recursive: true });
}
