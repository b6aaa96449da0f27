import { fileURLToPath } from "node:url";
import type { WorkerOptions } from "@temporalio/worker";
import type { Agent } from "@windrow/agent-runtime";
import { activitiesOf, type ActivityOptions } from "./activities.js";

export type { ActivityOptions };

/** The module that holds the workflow, for `Worker.create` or `bundleWorkflowCode`. */
export const workflowsPath: string = fileURLToPath(new URL("workflows.js", import.meta.url));

/** What `Worker.create` needs to perform the steps of `agent`, beside a task queue and the workflow. */
export function workerOptions(
  agent: Agent,
  options: ActivityOptions = {},
): Required<
  Pick<WorkerOptions, "activities" | "shutdownGraceTime" | "maxHeartbeatThrottleInterval">
> {
  return {
    activities: activitiesOf(agent, options),
    // Temporal's default is to abort at once, which would cut tools short at every deploy.
    shutdownGraceTime: "25 seconds",
    // Its default would hold back heartbeats, and so cancellations, for most of the time-out.
    maxHeartbeatThrottleInterval: "500 milliseconds",
  };
}
