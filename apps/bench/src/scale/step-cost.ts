import { memoryStore, type Agent, type ConversationRef, type Store } from "@windrow/agent-runtime";
import { median, printTable } from "../report.js";
import { countingAgent, type Workload } from "./agent.js";
import type { Cluster, Workers } from "./cluster.js";
import { ownCpuMs } from "./cpu.js";

const [CALLS, ROUNDS] = [20, 3];
/** `earlierCalls` fill the window before the clock starts. */
const SIZES = [
  { name: "8k window", contextWindow: 8000, earlierCalls: 20 },
  { name: "128k window, about 100k full", contextWindow: 128_000, earlierCalls: 170 },
];

interface Driver {
  name: string;
  store: Store;
  run(agent: Agent, ref: ConversationRef, input: string): Promise<unknown>;
  cpuMs(): number | Promise<number>;
}

function driversOf(store: Store, workers: Workers): Driver[] {
  const run: Driver["run"] = (agent, ref, input) => agent.run(ref, input);
  return [
    { name: "in process, memory", store: memoryStore(), run, cpuMs: ownCpuMs },
    { name: "in process, PostgreSQL", store, run, cpuMs: ownCpuMs },
    {
      name: "step by step, PostgreSQL",
      store,
      cpuMs: ownCpuMs,
      async run(agent, ref, input) {
        await agent.send(ref, input);
        let [step] = await agent.next(ref);
        while (step) [step] = await agent.perform(ref, step.id);
      },
    },
    {
      name: "Temporal, PostgreSQL",
      store,
      cpuMs: () => workers.cpuMs(),
      async run(_, ref, input) {
        await workers.conversations.start(ref, input);
        await (await workers.conversations.handle(ref)).result();
      },
    },
  ];
}

interface Cost {
  ms: number;
  cpuMs: number;
  /** What a step has to read, at the end of the run. */
  logBytes: number;
}

async function costOf(driver: Driver, workload: Workload, earlierCalls: number): Promise<Cost> {
  const { store } = driver;
  const agent = countingAgent(store, workload);
  const ref = { tenantId: "bench", conversationId: crypto.randomUUID() };
  await agent.run(ref, `${earlierCalls}`);
  const from = (await store.read(ref)).length + 1;

  const [cpuBefore, start] = [await driver.cpuMs(), performance.now()];
  await driver.run(agent, ref, `${CALLS}`);
  const [ms, cpuMs] = [performance.now() - start, (await driver.cpuMs()) - cpuBefore];

  const { length: steps } = await store.read(ref, { from });
  if (steps < 2 * CALLS) throw new Error(`${driver.name} stopped after ${steps} steps.`);
  const logBytes = JSON.stringify(await store.readLatest(ref)).length;
  return { ms: ms / steps, cpuMs: cpuMs / steps, logBytes };
}

export async function printStepCost(cluster: Cluster): Promise<void> {
  for (const { name, contextWindow, earlierCalls } of SIZES) {
    const workload = { contextWindow, latencyMs: 0 };
    const workers = cluster.workers(workload, 100);
    await workers.add();
    const runs = driversOf(cluster.store, workers).map((driver) => ({
      driver,
      costs: [] as Cost[],
    }));
    // Interleaved, after one round to warm up.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const { driver, costs } of runs) {
        const cost = await costOf(driver, workload, earlierCalls);
        if (round > 0) costs.push(cost);
      }
    }
    workers.stop();

    const middle = (costs: Cost[], key: keyof Cost): number =>
      median(costs.map((cost) => cost[key]));
    const { costs: base } = runs[0]!;
    printTable(
      `One step with an instant model: ${name}, ${Math.round(middle(base, "logBytes") / 1000)} kB since the checkpoint`,
      ["driver", "ms", "× in process", "CPU ms in the agent's process"],
      runs.map(({ driver, costs }) => [
        driver.name,
        middle(costs, "ms").toFixed(2),
        (middle(costs, "ms") / middle(base, "ms")).toFixed(1),
        middle(costs, "cpuMs").toFixed(2),
      ]),
    );
  }
}
