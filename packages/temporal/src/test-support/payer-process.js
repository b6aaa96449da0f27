// Usage: payer-process.js KIND FOLDER ID. It works on the conversation ID until it is killed.
import { join } from "node:path";
import { openPool } from "./load.js";
import { payer } from "./payer.js";

const [kind, folder, id] = process.argv.slice(2);
process.on("disconnect", () => process.exit());
const agent = payer(folder, kind === "files" ? undefined : openPool());
if (kind === "Temporal") {
  const { startWorker } = await import("./temporal.js");
  const workflowBundle = { codePath: join(folder, "workflow.js") };
  await startWorker(agent, { taskQueue: id, workflowBundle });
} else {
  await agent.resume(id);
}
