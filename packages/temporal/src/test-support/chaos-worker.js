import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { postgresStore } from "@windrow/store-postgres";
import { loadAgent, openPool } from "./load.js";
import { startWorker } from "./temporal.js";

const [folder] = process.argv.slice(2);
const note = (line) =>
  appendFileSync(join(folder, `${process.pid}.jsonl`), `${JSON.stringify(line)}\n`);
process.on("disconnect", () => process.exit());

// Tools take a while, so that a kill is likely to land in one.
const agent = loadAgent(postgresStore(openPool()), { note, toolMs: 100 });
await startWorker(agent, {
  taskQueue: "chaos",
  workflowBundle: { codePath: join(folder, "workflow.js") },
});
process.send("ready");
