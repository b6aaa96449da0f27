import { fork } from "node:child_process";
import { once } from "node:events";
import { Client, Connection } from "@temporalio/client";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import type { Store } from "@windrow/agent-runtime";
import { migrate, postgresStore } from "@windrow/store-postgres";
import { conversationClient, type ConversationClient } from "@windrow/temporal";
import { workflowsPath } from "@windrow/temporal/worker";
import pg from "pg";
import { countingAgent, type Workload } from "./agent.js";

export interface Workers {
  conversations: ConversationClient;
  /** Grows the pool by one process. */
  add(): Promise<void>;
  cpuMs(): Promise<number>;
  stop(): void;
}

export interface Cluster {
  store: Store;
  storedEvents(): Promise<number>;
  /** An empty pool of workers, on a task queue of its own. */
  workers(workload: Workload, slots: number): Workers;
}

export async function withCluster(use: (cluster: Cluster) => Promise<void>): Promise<void> {
  const schema = `bench_${crypto.randomUUID().replaceAll("-", "")}`;
  const pool = new pg.Pool({ connectionString: process.env.WINDROW_POSTGRES_URL });
  const connection = await Connection.connect({ address: process.env.WINDROW_TEMPORAL_ADDRESS! });
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  const [store, client] = [postgresStore(pool, { schema }), new Client({ connection })];

  async function storedEvents(): Promise<number> {
    const sql = `SELECT sum(length) FROM ${schema}.conversations`;
    return Number((await pool.query<{ sum: string }>(sql)).rows[0]?.sum);
  }

  function workers(workload: Workload, slots: number): Workers {
    const taskQueue = `bench-${crypto.randomUUID()}`;
    const children: ReturnType<typeof fork>[] = [];
    const ask = async (child: ReturnType<typeof fork>, message: object): Promise<number> => {
      child.send(message);
      return (await once(child, "message"))[0] as number;
    };
    return {
      conversations: conversationClient({
        agent: countingAgent(store, workload),
        client,
        taskQueue,
      }),
      async add() {
        const child = fork(new URL("worker.js", import.meta.url));
        children.push(child);
        await ask(child, { ...workload, schema, taskQueue, slots, code });
      },
      async cpuMs() {
        const times = await Promise.all(children.map((child) => ask(child, {})));
        return times.reduce((sum, ms) => sum + ms, 0);
      },
      stop: () => children.forEach((child) => child.kill("SIGKILL")),
    };
  }

  await migrate(pool, { schema });
  try {
    await use({ store, storedEvents, workers });
  } finally {
    await pool.query(`DROP SCHEMA ${schema} CASCADE`);
    await Promise.all([pool.end(), connection.close()]);
  }
}
