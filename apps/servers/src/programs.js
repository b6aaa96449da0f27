// How PostgreSQL and Temporal are installed and started.
import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { cacheFolder, condaInstall } from "./conda.js";

const HOST = "127.0.0.1";
const START_TIMEOUT_MS = 120_000;
const isRoot = process.getuid?.() === 0;
const cleanUps = [];

/** Stops every program that was started, and deletes its data. */
export async function stopAll() {
  while (cleanUps.length) await cleanUps.pop()();
}

/** Starts a program and waits until its log matches `ready`. Returns a function that stops it. */
async function launch(program, args, { ready, stopSignal, ...options }) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  await once(child, "spawn");
  const closed = once(child, "close");
  const stop = () => (child.kill(stopSignal), closed);
  cleanUps.push(stop);

  let log = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => (log = (log + chunk).slice(-20_000)));
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!ready.test(log)) {
    if (child.exitCode !== null || child.signalCode || Date.now() > deadline) {
      await stop();
      throw new Error(`${program} did not start:\n${log.slice(-2000)}`);
    }
    await sleep(50);
  }
  return stop;
}

/** Calls `start` with a free port, and again if somebody else takes that one first. */
async function onFreePort(start, tries = 10) {
  // Below the range for outgoing connections, one of which could take the port during a restart.
  const port = randomInt(20_000, 32_000);
  try {
    const probe = createServer().listen(port, HOST);
    await once(probe, "listening");
    await once(probe.close(), "close");
    return await start(port);
  } catch (error) {
    if (tries === 1 || !/already in use/i.test(error.message)) throw error;
    return onFreePort(start, tries - 1);
  }
}

function othersCanEnter(folder) {
  const closed = fs.existsSync(folder) && !(fs.statSync(folder).mode & 0o001);
  return !closed && (folder === dirname(folder) || othersCanEnter(dirname(folder)));
}

function installPostgres() {
  // PostgreSQL will not run as root, and root's home is usually closed to the user who stands in.
  const cache = isRoot && !othersCanEnter(cacheFolder) ? "/var/cache/windrow" : cacheFolder;
  return condaInstall("postgresql", cache);
}

async function startPostgres(bin) {
  const idOfNobody = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const user = isRoot ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : {};
  const cwd = fs.mkdtempSync(join(tmpdir(), "windrow-postgres-"));
  cleanUps.push(() => fs.rmSync(cwd, { recursive: true, force: true }));
  const password = randomBytes(12).toString("hex");
  fs.writeFileSync(join(cwd, "password"), password, { mode: 0o644 });
  if (isRoot) fs.chownSync(cwd, user.uid, user.gid);

  const options = { ...user, cwd, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  const init = "-D data -U windrow -A scram-sha-256 --pwfile password -E UTF8 --no-sync";
  await promisify(execFile)(join(bin, "initdb"), init.split(" "), options);

  return onFreePort(async (port) => {
    const args = `-D data -h ${HOST} -p ${port} -N 200 -c unix_socket_directories=`.split(" ");
    // SIGQUIT is a crash: connections break, and the next start recovers from the log.
    const settings = { ...options, ready: /ready to accept connections/, stopSignal: "SIGQUIT" };
    const start = () => launch(join(bin, "postgres"), args, settings);
    let stop = await start();
    return {
      address: `postgres://windrow:${password}@${HOST}:${port}/postgres`,
      async restart() {
        await stop();
        stop = await start();
      },
    };
  });
}

function startTemporal(bin) {
  return onFreePort(async (port) => {
    const args = `server start-dev --headless --ip ${HOST} --port ${port}`.split(" ");
    // The server would otherwise report to its makers.
    const env = { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: "1" };
    await launch(join(bin, "temporal"), args, {
      env,
      ready: /Server: +\S+:\d+/,
      stopSignal: "SIGKILL",
    });
    return { address: `${HOST}:${port}` };
  });
}

/** Each server, under the variable that names it. */
export const SERVERS = {
  WINDROW_POSTGRES_URL: { install: installPostgres, start: startPostgres },
  WINDROW_TEMPORAL_ADDRESS: { install: () => condaInstall("temporalio-cli"), start: startTemporal },
};
