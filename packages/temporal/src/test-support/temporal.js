import { Client, Connection } from "@temporalio/client";
import {
  bundleWorkflowCode,
  DefaultLogger,
  NativeConnection,
  Runtime,
  Worker,
} from "@temporalio/worker";
import { workerOptions, workflowsPath } from "@windrow/temporal/worker";

// Failures are provoked on purpose, and Temporal would log each one.
const logger = new DefaultLogger("ERROR");
Runtime.install({
  logger,
  telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" } } },
});

function address() {
  if (process.env.WINDROW_TEMPORAL_ADDRESS) return process.env.WINDROW_TEMPORAL_ADDRESS;
  throw new Error("Set WINDROW_TEMPORAL_ADDRESS, or use npm run test:servers.");
}

let bundled;
export const bundle = () => (bundled ??= bundleWorkflowCode({ workflowsPath, logger }));

export async function connectClient() {
  const connection = await Connection.connect({ address: address() });
  return new Client({ connection, identity: "client" });
}

/** Runs a worker in this process, and gives a function that stops it. */
export async function startWorker(agent, { onEvent, ...options }) {
  const connection = await NativeConnection.connect({ address: address() });
  const worker = await Worker.create({
    ...workerOptions(agent, { onEvent }),
    connection,
    identity: "worker",
    workflowBundle: options.workflowBundle ?? (await bundle()),
    stickyQueueScheduleToStartTimeout: "1 second",
    ...options,
  });
  const running = worker.run().finally(() => connection.close());
  return () => {
    if (worker.getState() === "RUNNING") worker.shutdown();
    return running;
  };
}

/** The history of each run of a workflow, oldest first. It waits for the last to close. */
export async function historiesOf(client, handle) {
  await handle.result().catch(() => {});
  const histories = [];
  let runId;
  do {
    const history = await client.workflow.getHandle(handle.workflowId, runId).fetchHistory();
    histories.unshift(history);
    runId = history.events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  } while (runId);
  return histories;
}
