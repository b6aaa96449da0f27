// Steps a second on 1, 2 and 3 Temporal workers, and the cost of a step beside the in-process loop.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { printMachine } from "../report.js";
import { withCluster } from "./cluster.js";
import { printStepCost } from "./step-cost.js";
import { printThroughput } from "./throughput.js";

const SERVERS = fileURLToPath(new URL("../../../../scripts/servers.js", import.meta.url));

if (process.env.WINDROW_POSTGRES_URL && process.env.WINDROW_TEMPORAL_ADDRESS) {
  printMachine();
  await withCluster(async (cluster) => {
    await printStepCost(cluster);
    await printThroughput(cluster);
  });
} else {
  const command = [SERVERS, "run", "--", process.execPath, fileURLToPath(import.meta.url)];
  process.exitCode = spawnSync(process.execPath, command, { stdio: "inherit" }).status ?? 1;
}
