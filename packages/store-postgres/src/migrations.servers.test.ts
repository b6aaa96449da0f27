import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { migrate, migrationSql, postgresStore } from "./index.js";
import { freshName, openPool, scratch } from "./test-support/database.js";
import { fill, said } from "./test-support/events.js";

const ref = { tenantId: "acme", conversationId: "a" };

test.each(["read\\ committed", "serializable"])(
  "ten workers that start at once all succeed, at %s",
  async (level) => {
    const { pool, schema } = scratch({ options: `-c default_transaction_isolation=${level}` });
    const ten = (work) => Promise.all(Array.from({ length: 10 }, work));
    await ten(() => pool.query("SELECT pg_sleep(0.05)"));
    await ten(() => migrate(pool, { schema }));
    const { rows } = await pool.query(`SELECT version FROM ${schema}.migrations`);
    expect(rows).toEqual([{ version: 1 }]);
  },
);

test("a migration that fails leaves nothing half made", async () => {
  const { pool, schema } = scratch();
  await pool.query(`CREATE SCHEMA ${schema}; CREATE TABLE ${schema}.events (theirs int)`);
  await expect(migrate(pool, { schema })).rejects.toThrow('"events" already exists');
  const { rows } = await pool.query("SELECT tablename FROM pg_tables WHERE schemaname = $1", [
    schema,
  ]);
  expect(rows).toEqual([{ tablename: "events" }]);
});

test("missing tables and newer ones are both named", async () => {
  const { pool, schema } = scratch();
  await expect(postgresStore(pool, { schema }).read(ref)).rejects.toMatchObject({
    code: "not_migrated",
  });
  await migrate(pool, { schema });
  await pool.query(`INSERT INTO ${schema}.migrations VALUES (99)`);
  await expect(migrate(pool, { schema })).rejects.toMatchObject({ code: "newer_schema" });
});

test("the grants in the README are enough for a worker, and do not let it edit an event", async () => {
  const [admin, role] = [openPool(), freshName()];
  await admin.query(`CREATE ROLE ${role}`);
  onTestFinished(() => admin.query(`DROP ROLE ${role}`));
  const { schema } = scratch();
  await admin.query(migrationSql({ schema }));
  const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8");
  const [grants] = /^GRANT.*?(?=^```)/ms.exec(readme);
  await admin.query(grants.replaceAll("windrow", schema).replaceAll("worker", role));

  const pool = openPool({ options: `-c role=${role}` });
  await migrate(pool, { schema });
  const store = postgresStore(pool, { schema });
  await fill(store, ref, ["a", "b"]);
  expect((await store.readLatest(ref)).events).toHaveLength(2);
  await expect(pool.query(`UPDATE ${schema}.events SET event = ''`)).rejects.toThrow("permission");
  await store.delete(ref);
  expect(await store.read(ref)).toEqual([]);
});

test("tables of version 1 still open", async () => {
  const { pool, schema } = scratch();
  const dump = readFileSync(new URL("../fixtures/version-1.sql", import.meta.url), "utf8");
  await pool.query(dump.replaceAll("windrow", schema));
  await migrate(pool, { schema });
  const store = postgresStore(pool, { schema });
  expect(await store.append(ref, 1, said("b"))).toBe(true);
  expect(await store.readLatest(ref)).toEqual({ from: 0, events: [said("a"), said("b")] });
});
