// Usage: servers.js run -- node chaos-run.js FOLDER CONVERSATIONS STEPS KILLS
// Leaves the workers' notes and the database's contents in FOLDER, for the test to judge.
import { execFile, fork } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { migrate, postgresStore } from "@windrow/store-postgres";
import { conversationClient } from "@windrow/temporal";
import { loadAgent, openPool, taskFor } from "./load.js";
import { bundle, connectClient } from "./temporal.js";

const SERVERS = fileURLToPath(new URL("../../../../scripts/servers.js", import.meta.url));
const [folder, ...sizes] = process.argv.slice(2);
const [count, steps, kills] = sizes.map(Number);

const pool = openPool();
const store = postgresStore(pool);
await migrate(pool);
writeFileSync(join(folder, "workflow.js"), (await bundle()).code);

function spawnWorker() {
  const child = fork(new URL("chaos-worker.js", import.meta.url), [folder]);
  child.on("exit", (code) => {
    if (child.killed) return;
    throw new Error(`A worker ended by itself, with code ${code}.`);
  });
  const worker = { child, isReady: false };
  worker.ready = once(child, "message").then(() => (worker.isReady = true));
  return worker;
}
const workers = [spawnWorker(), spawnWorker(), spawnWorker()];
await Promise.all(workers.map(({ ready }) => ready));

const note = (line) => appendFileSync(join(folder, "client.jsonl"), `${JSON.stringify(line)}\n`);
const conversations = conversationClient({
  agent: loadAgent(store, { note }),
  client: await connectClient(),
  taskQueue: "chaos",
  heartbeatTimeoutMs: 5000,
  // So that workers also die around a continue-as-new.
  stepsPerRun: steps,
});
// Tenants use the same conversation ids.
const tenants = count / 4;
const refs = Array.from({ length: count }, (_, index) => ({
  tenantId: `t${index % tenants}`,
  conversationId: `c${Math.floor(index / tenants)}`,
}));
const startedAt = Date.now();
await Promise.all(refs.map((ref) => conversations.start(ref, taskFor(ref, steps))));

let isOver = false;
const finished = Promise.allSettled(
  refs.map(async (ref) => (await conversations.handle(ref)).result()),
).then(() => (isOver = true));

// Faults are placed by progress, not by the clock, so that they fall within the run on any machine.
const events = count * steps * 2.5;
const faults = Array.from({ length: kills }, () => ({
  type: "kill",
  at: events * (0.05 + 0.8 * Math.random()),
}));
faults.push({ type: "restart", at: events * 0.4 });
const done = [];
for (const { type, at } of faults.sort((a, b) => a.at - b.at)) {
  const progress = "SELECT sum(length) AS stored FROM windrow.conversations";
  while (!isOver && (await pool.query(progress)).rows[0].stored < at) await sleep(50);
  // Waiting for a worker that is still starting would let the others finish the run.
  await Promise.race(workers.map(({ ready }) => ready));
  if (isOver) break;
  if (type === "restart")
    await promisify(execFile)(process.execPath, [SERVERS, "restart-postgres"]);
  else {
    const working = workers.filter(({ isReady }) => isReady);
    const victim = working[randomInt(working.length)];
    victim.child.kill("SIGKILL");
    workers[workers.indexOf(victim)] = spawnWorker();
  }
  done.push(type);
}
await finished;
const seconds = (Date.now() - startedAt) / 1000;
for (const { child } of workers) child.kill("SIGKILL");

const logs = [];
for (const ref of refs)
  logs.push({ ref, listed: await store.list(ref.tenantId), events: await store.read(ref) });
writeFileSync(join(folder, "run.json"), JSON.stringify({ faults: done, seconds, logs }));
process.exit();
