// One worker process. It answers any message from its parent with the CPU time that it has used.
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { postgresStore } from "@windrow/store-postgres";
import { workerOptions } from "@windrow/temporal/worker";
import { once } from "node:events";
import pg from "pg";
import { countingAgent, type Workload } from "./agent.js";
import { ownCpuMs } from "./cpu.js";

export interface WorkerSettings extends Workload {
  schema: string;
  taskQueue: string;
  slots: number;
  code: string;
}

process.on("disconnect", () => process.exit());
Runtime.install({ logger: new DefaultLogger("ERROR") });
const [settings] = (await once(process, "message")) as [WorkerSettings];
const { schema, taskQueue, slots, code } = settings;
const pool = new pg.Pool({ connectionString: process.env.WINDROW_POSTGRES_URL });
const worker = await Worker.create({
  ...workerOptions(countingAgent(postgresStore(pool, { schema }), settings)),
  connection: await NativeConnection.connect({ address: process.env.WINDROW_TEMPORAL_ADDRESS! }),
  workflowBundle: { code },
  maxConcurrentActivityTaskExecutions: slots,
  taskQueue,
});
process.on("message", () => process.send?.(ownCpuMs()));
process.send?.(ownCpuMs());
await worker.run();
