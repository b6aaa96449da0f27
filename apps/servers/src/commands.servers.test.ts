// The two commands, run for real.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { SERVERS } from "./programs.js";

vi.setConfig({ testTimeout: 600_000 });

const script = (name) => fileURLToPath(new URL(`../../../scripts/${name}.js`, import.meta.url));
const unset = {
  WINDROW_POSTGRES_URL: "",
  WINDROW_TEMPORAL_ADDRESS: "",
  WINDROW_SERVERS_SOCKET: "",
};
const envWith = (variables) => ({ ...process.env, ...unset, ...variables });
const node = (args, variables) =>
  promisify(execFile)(process.execPath, args, { env: envWith(variables) });
const runArgs = (shell) => [script("servers"), "run", "--", "sh", "-c", shell];
const PRINT = 'echo "$WINDROW_POSTGRES_URL $WINDROW_TEMPORAL_ADDRESS"';
const RESTART = `"${process.execPath}" "${script("servers")}" restart-postgres`;
const portsIn = (text) => [...text.matchAll(/127\.0\.0\.1:(\d+)/g)].map(([, port]) => Number(port));

async function expectClosed(ports) {
  for (const port of ports) {
    const socket = connect(port, "127.0.0.1");
    await expect(once(socket, "connect").finally(() => socket.destroy())).rejects.toThrow(
      "ECONNREFUSED",
    );
  }
}

test("two runs at once have servers of their own, which keep rows over a restart and then stop", async () => {
  const [postgres, temporal] = Object.values(SERVERS).map(({ install }) => install());
  const sql = (query) => `"${postgres}/psql" "$WINDROW_POSTGRES_URL" -qAtc "${query}"`;
  const shell = [
    sql("create table t as select pg_postmaster_start_time() as born"),
    RESTART,
    sql("select 'restarted' from t where born < pg_postmaster_start_time()"),
    `"${temporal}/temporal" operator cluster health --address "$WINDROW_TEMPORAL_ADDRESS"`,
    PRINT,
  ].join(" && ");
  const runs = await Promise.all([node(runArgs(shell)), node(runArgs(shell))]);
  for (const { stdout } of runs) expect(stdout).toMatch(/^restarted\nSERVING\n/);
  const ports = runs.flatMap(({ stdout }) => portsIn(stdout));
  expect(new Set(ports).size).toBe(4);
  await expectClosed(ports);
});

test("the servers stop even when the script is killed", async () => {
  const child = spawn(process.execPath, runArgs(`${PRINT}; cat`), { env: envWith() });
  const ports = portsIn(String(await once(child.stdout, "data")));
  expect(ports).toHaveLength(2);
  child.kill("SIGKILL");
  await vi.waitFor(() => expectClosed(ports), 30_000);
});

test("named servers and the exit code are passed on, and a named server is never restarted", async () => {
  const named = { WINDROW_POSTGRES_URL: "mine", WINDROW_TEMPORAL_ADDRESS: "mine-too" };
  await expect(node(runArgs(`${PRINT}; ${RESTART} || exit 7`), named)).rejects.toMatchObject({
    code: 7,
    stdout: "mine mine-too\n",
    stderr: expect.stringContaining("Only a PostgreSQL that this script started"),
  });
});

test("without micromamba, the installer says what to install", async () => {
  const empty = mkdtempSync(join(tmpdir(), "windrow-"));
  onTestFinished(() => rmSync(empty, { recursive: true }));
  await expect(
    node([script("conda"), "actionlint"], { PATH: empty, XDG_CACHE_HOME: empty }),
  ).rejects.toThrow("micromamba is needed to install actionlint");
});
