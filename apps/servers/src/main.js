// PostgreSQL and Temporal on loopback, for development and tests.
import { fork, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { request } from "node:http";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { cacheFolder } from "./conda.js";
import { SERVERS } from "./programs.js";

const USAGE = `Usage: node scripts/servers.js COMMAND

  run -- COMMAND…   run a command with servers of its own, then stop them
  start             start the servers and print their variables, for eval
  stop              stop what "start" started, and delete its data
  restart-postgres  crash and restart the PostgreSQL of this "run", or of "start"

A server that is named in ${Object.keys(SERVERS).join(" or ")} is used as it is.`;

const START_SOCKET = join(cacheFolder, "servers.sock");
const missing = Object.keys(SERVERS).filter((variable) => !process.env[variable]);

/** Gives the supervisor at `socketPath` an order. Returns its variables, or nothing if it is gone. */
async function ask(socketPath, order) {
  try {
    const sent = request({ socketPath, path: `/${order}`, method: "POST", agent: false }).end();
    const [response] = await once(sent, "response");
    const { variables, error } = await json(response);
    if (error) throw new Error(error);
    return variables;
  } catch (error) {
    if (error.code !== "ENOENT" && error.code !== "ECONNREFUSED") throw error;
  }
}

/** Starts the missing servers. Unless they `stay`, they end with this process, however it ends. */
async function supervise(socket, { stay }) {
  const bins = Object.fromEntries(missing.map((name) => [name, SERVERS[name].install()]));
  const supervisor = fork(
    new URL("supervisor.js", import.meta.url),
    [JSON.stringify({ socket, bins, stay })],
    { detached: true, stdio: ["ignore", "ignore", "ignore", "ipc"] },
  );
  const died = once(supervisor, "exit").then(() => [{ error: "The servers' supervisor died." }]);
  const [{ variables, error }] = await Promise.race([once(supervisor, "message"), died]);
  if (error) throw new Error(error);
  supervisor.unref();
  supervisor.channel?.unref();
  return variables;
}

async function start() {
  let variables = await ask(START_SOCKET, "status");
  if (!variables && missing.length) {
    mkdirSync(cacheFolder, { recursive: true });
    rmSync(START_SOCKET, { force: true });
    variables = await supervise(START_SOCKET, { stay: true });
  }
  const absent = missing.find((name) => !variables[name]);
  if (absent) throw new Error(`The running servers do not include ${absent}. Stop them first.`);
  for (const name of missing) console.log(`export ${name}=${variables[name]}`);
}

async function run([command, ...args]) {
  const socket = join(tmpdir(), `windrow-${randomUUID().slice(0, 13)}.sock`);
  const variables = missing.length ? await supervise(socket, { stay: false }) : {};
  const control = variables.WINDROW_POSTGRES_URL && { WINDROW_SERVERS_SOCKET: socket };
  try {
    const env = { ...process.env, ...variables, ...control };
    const child = spawn(command, args, { env, stdio: "inherit" });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
      process.on(signal, () => child.kill(signal));
    const [code, signal] = await once(child, "exit");
    process.exitCode = code ?? 128 + constants.signals[signal];
  } catch (error) {
    throw new Error(`Could not run ${command}: ${error.message}`, { cause: error });
  } finally {
    await ask(socket, "stop");
  }
}

async function restartPostgres() {
  const socket = process.env.WINDROW_SERVERS_SOCKET || START_SOCKET;
  const own = (await ask(socket, "status"))?.WINDROW_POSTGRES_URL;
  if (!own || own !== (process.env.WINDROW_POSTGRES_URL || own))
    throw new Error("Only a PostgreSQL that this script started can be restarted.");
  await ask(socket, "restart-postgres");
}

async function stop() {
  if (!(await ask(START_SOCKET, "stop"))) console.error("No servers are running.");
}

const [name, ...rest] = process.argv.slice(2);
const args = rest[0] === "--" ? rest.slice(1) : rest;
const commands = args.length ? { run } : { start, stop, "restart-postgres": restartPostgres };
try {
  if (name === "--help") console.log(USAGE);
  else if (Object.hasOwn(commands, name)) await commands[name](args);
  else throw new Error(USAGE);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
