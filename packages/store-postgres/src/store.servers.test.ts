import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAgent, tool } from "@windrow/agent-runtime";
import { fileStore } from "@windrow/agent-runtime/node";
import { storeContract } from "@windrow/agent-runtime/testing";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { copyConversations, migrate, postgresStore } from "./index.js";
import { scratch } from "./test-support/database.js";
import { fill, said } from "./test-support/events.js";

const ref = { tenantId: "acme", conversationId: "a" };

async function open(options = {}) {
  const { pool, schema } = scratch(options);
  await migrate(pool, { schema });
  return { pool, schema, store: postgresStore(pool, { schema }) };
}

describe.each(["read\\ committed", "serializable"])("at the isolation level %s", (level) => {
  const options = `-c default_transaction_isolation=${level}`;
  for (const { name, run } of storeContract) {
    test(name, async () => run((await open({ options })).store));
  }
});

test("a tool's result of 10 MB, with quotes and NUL, comes back whole", async () => {
  const { store } = await open();
  const output = `'"\\\0 $1 é\n`.repeat(1_100_000);
  const dump = tool({ input: { type: "object" }, run: () => output });
  const model = scriptedModel([{ calls: [{ name: "dump" }] }, "Done."]);
  const agent = createAgent({ model, store, tools: { dump } });
  expect((await agent.run(ref, "Dump it.")).text).toBe("Done.");
  const result = (await agent.history(ref)).find(({ role }) => role === "tool");
  expect(Buffer.byteLength(output)).toBeGreaterThan(10_000_000);
  expect(result.parts[0].output === output).toBe(true);
});

test("the longest ids fit the index, even where they do not compress", async () => {
  const { store } = await open();
  const noise = () =>
    String.fromCharCode(...Array.from({ length: 400 }, () => randomInt(0x4e00, 0x9fff)));
  const long = { tenantId: noise(), conversationId: `${noise()}/fork-${crypto.randomUUID()}-99` };
  expect(await store.append(long, 0, said("a"))).toBe(true);
});

test("a delete that races an append leaves no event behind", async () => {
  const { pool, schema, store } = await open();
  for (let round = 0; round < 30; round++) {
    await fill(store, ref, ["a"]);
    await Promise.all([store.append(ref, 1, said("b")), store.delete(ref)]);
    expect((await pool.query(`SELECT FROM ${schema}.events`)).rowCount).toBe(0);
  }
});

test("the table itself refuses a second event at a position", async () => {
  const { pool, schema, store } = await open();
  await fill(store, ref, ["a"]);
  const second = pool.query(`INSERT INTO ${schema}.events VALUES ('acme', 'a', 0, '{}')`);
  await expect(second).rejects.toMatchObject({ code: "23505" });
});

test.each([
  ["DELETE FROM SCHEMA.events WHERE position = 0", 'Event 0 of conversation "a" is missing'],
  ["UPDATE SCHEMA.events SET event = '{' WHERE position = 1", "Event 1 of conversation"],
])("after %s, reading says what is damaged", async (sql, message) => {
  const { pool, schema, store } = await open();
  await fill(store, ref, ["a", "b", "c"]);
  await pool.query(sql.replace("SCHEMA", schema));
  const damaged = { code: "damaged_log", message: expect.stringContaining(message) };
  await expect(store.read(ref)).rejects.toMatchObject(damaged);
  await expect(store.readLatest(ref)).rejects.toMatchObject(damaged);
});

test("a conversation that began in files goes on in PostgreSQL", async () => {
  const { store } = await open();
  const folder = mkdtempSync(join(tmpdir(), "windrow-copy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = fileStore(folder);
  const before = createAgent({ model: scriptedModel(["Noted."]), store: files, summarizer: false });
  await before.run(ref, "The code is 4711.");
  await before.compact(ref);

  await copyConversations({ from: files, to: store, tenantId: "acme" });
  expect(JSON.stringify(await store.readLatest(ref))).toBe(
    JSON.stringify(await files.readLatest(ref)),
  );
  const model = scriptedModel(["Yes."]);
  await createAgent({ model, store }).run(ref, "Do you still know it?");
  expect(JSON.stringify(model.requests[0].messages)).toContain("4711");
});
