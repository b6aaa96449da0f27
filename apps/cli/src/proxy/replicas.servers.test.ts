import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../test-support/run.js";
import { shareExtending } from "./test-support/command.js";
import { condaProgram, longChat, postChat, startProxy, startStrict } from "./test-support/setup.js";

const [CONVERSATIONS, CREDENTIALS, TURNS] = [100, 20, 24];
const PATIENCE = { timeout: 60_000 };

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

function startProgram(program, args, cwd) {
  const child = spawn(program, args, { cwd, stdio: "ignore" });
  const exited = once(child, "exit");
  const kill = () => (child.kill("SIGKILL"), exited);
  onTestFinished(kill);
  return kill;
}

const nginxConfig = (port, replicas) => `
daemon off; master_process off; pid nginx.pid;
events {}
http {
  access_log off;
  ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`).join(" ")}
  upstream windrow { ${replicas.map((each) => `server 127.0.0.1:${each} fail_timeout=1s;`).join(" ")} }
  server {
    listen 127.0.0.1:${port};
    client_max_body_size 64m;
    location / { proxy_pass http://windrow; proxy_http_version 1.1; proxy_buffering off; }
  }
}`;

test(
  "two replicas serve on while one of them and their store are killed",
  { timeout: 600_000 },
  async () => {
    const [front, storePort, ...ports] = await Promise.all([1, 2, 3, 4].map(findFreePort));
    const folder = scratch({ "nginx.conf": nginxConfig(front, ports) });
    const [valkey, valkeyCli] = ["server", "cli"].map((name) =>
      condaProgram("valkey-server", `valkey-${name}`),
    );
    const askStore = (...words) =>
      execFileSync(valkeyCli, ["-p", storePort, ...words], { encoding: "utf8", stdio: "pipe" });
    async function startStore() {
      const kill = startProgram(
        valkey,
        ["--bind", "127.0.0.1", "--port", storePort, "--save", ""],
        folder,
      );
      await vi.waitFor(() => askStore("ping"), PATIENCE);
      return kill;
    }

    let onArrival = () => {};
    const upstream = await startStrict({
      contextWindow: 2400,
      reply: async () => (await onArrival(), "OK"),
    });
    const flags = [
      "--max-tokens",
      "2400",
      "--allow-host",
      "windrow",
      "--state",
      `redis://127.0.0.1:${storePort}`,
    ];
    const startReplica = (port) => startProxy(upstream, [...flags, "--port", port]);
    const killStore = await startStore();
    const replicas = await Promise.all(ports.map(startReplica));
    startProgram(condaProgram("nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder);
    const url = `http://127.0.0.1:${front}`;
    await vi.waitFor(() => fetch(`${url}/windrow/health`), PATIENCE);

    // All open with the same words, and only the key tells whose they are.
    const ids = Array.from({ length: CONVERSATIONS }, (_, id) => id);
    const failedTurns = [];
    async function say(id, turn) {
      const messages = [...longChat(2).slice(0, 2), ...longChat(turn, `secret-${id}-`)];
      const options = { key: `key-${id % CREDENTIALS}`, user: String(id), stream: id % 2 === 0 };
      const response = await postChat(url, messages, options);
      await response.text();
      if (!response.ok) failedTurns.push(turn);
    }

    for (let turn = 1; turn <= TURNS; turn++) {
      // The replica dies while the upstream holds requests that came through it.
      let [arrivals, killing] = [0];
      onArrival = () =>
        turn === 15 && ++arrivals >= 10 && (killing ??= replicas[0].stop("SIGKILL"));
      // With an odd number of requests in a turn, a conversation changes its replica each time.
      await fetch(`${url}/windrow/health`);
      await Promise.all(ids.map((id) => say(id, turn)));
      if (turn === 16) replicas[0] = await startReplica(ports[0]);
      if (turn === 18) await killStore();
      if (turn === 20) {
        await startStore();
        await vi.waitFor(
          () => expect(askStore("info", "clients")).toContain("connected_clients:3"),
          PATIENCE,
        );
      }
    }

    expect(new Set(failedTurns)).toEqual(new Set([15]));
    expect(upstream.rejections).toEqual([]);
    expect(upstream.overflows).toEqual([]);
    for (const id of ids) {
      const own = upstream.requests.filter(({ body }) => body.user === String(id));
      expect(new Set(own.flatMap(({ text }) => text.match(/secret-\d+-/g)))).toEqual(
        new Set([`secret-${id}-`]),
      );
      expect(new Set(own.map(({ headers }) => headers.authorization))).toEqual(
        new Set([`Bearer key-${id % CREDENTIALS}`]),
      );
      expect(shareExtending(own)).toBeGreaterThan(0.75);
    }
    expect(Number(askStore("dbsize"))).toBeGreaterThanOrEqual(CONVERSATIONS);
    const { stderr } = await replicas[1].stop();
    expect(stderr).toContain("the state store failed");
    expect(stderr).toContain(" compacted ");
    expect(stderr).not.toMatch(/key-\d|secret-/);
  },
);
