import { EventEmitter } from "node:events";
import { Client } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { main as runExample, type Host } from "@windrow/example";
import { migrate, postgresStore } from "@windrow/store-postgres";
import { conversationClient } from "@windrow/temporal";
import { workerOptions, workflowsPath } from "@windrow/temporal/worker";
import pg from "pg";
import { driverOf, type Heard } from "./driver.js";

export async function main(args: string[]): Promise<number> {
  const { WINDROW_POSTGRES_URL: url, WINDROW_TEMPORAL_ADDRESS: address } = process.env;
  if (!url || !address) {
    console.error(
      "Set WINDROW_POSTGRES_URL and WINDROW_TEMPORAL_ADDRESS, or use npm start -- --temporal.",
    );
    return 1;
  }
  // The example shows failures itself, and Ctrl-C is the chat's.
  Runtime.install({ logger: new DefaultLogger("ERROR"), shutdownSignals: [] });
  const pool = new pg.Pool({ connectionString: url }).on("error", console.error);
  return runExample(args, hostOf(pool, address)).finally(() => pool.end());
}

/** One worker, in this process. More could poll the same task queue from anywhere. */
function hostOf(pool: pg.Pool, address: string): Host {
  // Each start has its own folder and model, and so is an agent of its own.
  const taskQueue = `example-${crypto.randomUUID().slice(0, 8)}`;
  return {
    store: postgresStore(pool),
    placeOf: () => `PostgreSQL. Its steps ran on the Temporal task queue ${taskQueue}`,
    async drive(agent, use) {
      await migrate(pool).catch(unreachable("PostgreSQL", "WINDROW_POSTGRES_URL"));
      const connection = await NativeConnection.connect({ address }).catch(
        unreachable("Temporal", "WINDROW_TEMPORAL_ADDRESS"),
      );
      const client = new Client({ connection });
      const heard: Heard = new EventEmitter();
      const worker = await Worker.create({
        ...workerOptions(agent, { onEvent: (_, event) => heard.emit("event", event) }),
        shutdownGraceTime: 0,
        workflowsPath,
        connection,
        taskQueue,
      });
      const conversations = conversationClient({
        agent,
        client,
        taskQueue,
        heartbeatTimeoutMs: 4000,
      });
      return worker
        .runUntil(() => use(driverOf(agent, conversations, heard)))
        .finally(() => connection.close());
    },
  };
}

function unreachable(server: string, variable: string): (cause: Error) => never {
  return (cause) => {
    throw new Error(`Cannot use the ${server} in ${variable}: ${cause.message}`, { cause });
  };
}
