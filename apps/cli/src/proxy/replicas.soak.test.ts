import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../test-support/run.js";
import { shareExtending } from "./test-support/command.js";
import { condaProgram, longChat, postChat, startProxy, startStrict } from "./test-support/setup.js";

const [CONVERSATIONS, CREDENTIALS, TURNS] = [100, 20, 28];
const LAST_TURN_WITH_STORE = 22;
const PATIENCE = { timeout: 60_000 };

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

function startProgram(program, args, cwd) {
  const child = spawn(program, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(child, "exit");
  const kill = () => (child.kill("SIGKILL"), exited);
  onTestFinished(kill);
  return kill;
}

const nginxConfig = (port, replicas) => `
daemon off; user root; master_process off; pid nginx.pid;
error_log stderr crit;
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
  { timeout: 1_800_000 },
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
      // The clients ignore the replies, so one can come back only as a summary.
      reply: async ({ headers }) => (
        await onArrival(),
        `Notes of owner-${headers.authorization.split("-")[1]}-.`
      ),
    });
    const flags = [
      "--max-tokens",
      "2400",
      "--summarize",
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

    // Every credential has the same five conversations, and only the key tells whose they are.
    const topic = (id) => `secret-${Math.floor(id / CREDENTIALS)}-`;
    const ids = Array.from({ length: CONVERSATIONS }, (_, id) => id);
    const failedTurns = [];
    async function say(id, turn) {
      const messages = [...longChat(2).slice(0, 2), ...longChat(turn, topic(id))];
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
      if (turn === LAST_TURN_WITH_STORE) await killStore();
      if (turn === LAST_TURN_WITH_STORE + 2) {
        await startStore();
        await vi.waitFor(
          () => expect(askStore("info", "clients")).toContain("connected_clients:3"),
          PATIENCE,
        );
      }
    }

    expect(new Set(failedTurns)).toEqual(new Set([15]));
    // One replica had about half of that turn's requests.
    expect(failedTurns.length).toBeLessThan(0.6 * CONVERSATIONS);
    expect(upstream.rejections).toEqual([]);
    expect(upstream.overflows).toEqual([]);
    for (const id of ids) {
      const own = upstream.requests.filter(
        ({ body, steps }) => body.user === String(id) && steps.at(-1).text.startsWith("Question"),
      );
      const marks = own.flatMap(({ text }) => text.match(/(?:secret|owner)-\d+-/g));
      expect(new Set(marks)).toEqual(new Set([topic(id), `owner-${id % CREDENTIALS}-`]));
      // Replicas that shared nothing would undo each other's compactions, turn after turn.
      const shared = own.slice(0, LAST_TURN_WITH_STORE - 1);
      const breaks = shared.slice(1).map((next, at) => 1 - shareExtending([shared[at], next]));
      expect(breaks.join("")).toContain("1");
      expect(breaks.join("")).not.toContain("11");
    }
    console.log(`${failedTurns.length} of ${CONVERSATIONS * TURNS} requests failed.`);
    expect(Number(askStore("dbsize"))).toBeGreaterThanOrEqual(CONVERSATIONS);
    const { stderr } = await replicas[1].stop();
    expect(stderr).toContain("the state store failed");
    expect(stderr).toContain(" compacted ");
    expect(stderr).not.toMatch(/key-\d|secret-/);
  },
);
