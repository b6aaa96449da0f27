import { setTimeout as sleep } from "node:timers/promises";
import { printTable } from "../report.js";
import type { Cluster } from "./cluster.js";
import { machineCpuMs } from "./cpu.js";

const WORKLOAD = { contextWindow: 8000, latencyMs: 1000 };
const [WARM_UP_MS, MEASURED_MS] = [4000, 12_000];
/** With few slots the workers are the limit. With Temporal's default of 100, the machine is. */
const LOADS = [
  { slots: 10, live: 60 },
  { slots: 100, live: 300 },
];

export async function printThroughput(cluster: Cluster): Promise<void> {
  const rows: string[][] = [];
  for (const load of LOADS) rows.push(...(await measure(cluster, load)));
  const header = ["conversations", "slots a worker", "workers", "steps/s", "slots allow"];
  printTable(
    `Throughput, with a model that takes ${WORKLOAD.latencyMs} ms`,
    [...header, "worker CPU ms/step", "all CPU ms/step"],
    rows,
  );
}

async function measure(
  cluster: Cluster,
  { slots, live }: (typeof LOADS)[number],
): Promise<string[][]> {
  const workers = cluster.workers(WORKLOAD, slots);
  const refs = Array.from({ length: live }, () => ({
    tenantId: "bench",
    conversationId: crypto.randomUUID(),
  }));
  const sample = async (): Promise<number[]> => [
    // Each step of this agent stores exactly one event.
    await cluster.storedEvents(),
    performance.now(),
    await workers.cpuMs(),
    machineCpuMs(),
  ];
  const rows: string[][] = [];
  try {
    for (const ref of refs) await workers.conversations.start(ref, "1000000");
    for (const count of [1, 2, 3]) {
      await workers.add();
      await sleep(WARM_UP_MS);
      const before = await sample();
      await sleep(MEASURED_MS);
      const [steps = 0, ms = 0, ...cpu] = (await sample()).map((value, at) => value - before[at]!);
      // A slot that does nothing but wait for the model also lets one tool step through each time.
      const allowed = (2 * count * slots * 1000) / WORKLOAD.latencyMs;
      const figures = [(steps / ms) * 1000, allowed].map((value) => value.toFixed(0));
      rows.push([
        ...[live, slots, count].map(String),
        ...figures,
        ...cpu.map((used) => (used / steps).toFixed(1)),
      ]);
    }
  } finally {
    workers.stop();
    for (const ref of refs) await (await workers.conversations.handle(ref)).terminate();
  }
  return rows;
}
