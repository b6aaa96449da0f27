import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { migrate } from "@windrow/store-postgres";
import { expect, onTestFinished, test } from "vitest";
import { conversationClient } from "./index.js";
import { openPool } from "./test-support/load.js";
import { payer } from "./test-support/payer.js";
import { bundle, connectClient } from "./test-support/temporal.js";

const PROCESS = new URL("test-support/payer-process.js", import.meta.url);

/** Like the Temporal client, for processes that call `resume` themselves. */
const direct = (agent) => ({
  start: agent.send,
  decide: agent.decide,
  async result(ref) {
    for await (const event of agent.attach(ref)) if (event.type === "end") return event;
  },
});

test.each(["files", "PostgreSQL", "Temporal"])(
  "on %s, an approval outlives kill -9, and an approved call runs once",
  async (kind) => {
    const [folder, id] = [mkdtempSync(join(tmpdir(), "windrow-approval-")), crypto.randomUUID()];
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const pool = kind === "files" ? undefined : openPool();
    onTestFinished(() => pool?.end());
    if (pool) await migrate(pool);
    const [agent, ref] = [payer(folder, pool), { tenantId: "local", conversationId: id }];
    let conversations = direct(agent);
    if (kind === "Temporal") {
      writeFileSync(join(folder, "workflow.js"), (await bundle()).code);
      const client = await connectClient();
      onTestFinished(() => client.connection.close());
      conversations = conversationClient({
        agent,
        client,
        taskQueue: id,
        heartbeatTimeoutMs: 4000,
      });
    }

    function start() {
      const child = fork(PROCESS, [kind, folder, id], { execArgv: [] });
      onTestFinished(() => void child.kill("SIGKILL"));
      return { child, exited: once(child, "exit") };
    }
    /** Has a new process work until the conversation is at rest, and then kills it. */
    async function workAndDie() {
      const { child, exited } = start();
      const result = await conversations.result(ref);
      child.kill("SIGKILL");
      expect(await exited).toEqual([null, "SIGKILL"]);
      return result;
    }

    await conversations.start(ref, "Pay both.");
    for (const amount of [1, 2]) {
      const { reason, pending } = await workAndDie();
      expect([reason, pending]).toMatchObject(["awaiting_approval", [{ input: { amount } }]]);
      await conversations.decide(ref, pending[0].id, true);
      await conversations.decide(ref, pending[0].id, true);
    }
    expect(await start().exited).toEqual([null, "SIGKILL"]);
    expect((await workAndDie()).text).toMatch(/^Paid\. \| .*outcome is unknown/);
    expect(readFileSync(join(folder, "notes"), "utf8")).toBe("asked 1\npaid 1\nasked 2\npaid 2\n");
  },
  180_000,
);
