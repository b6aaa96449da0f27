import { expect, test, vi } from "vitest";
import { migrate, migrationSql, postgresStore } from "./index.js";

const invalid = expect.objectContaining({ code: "invalid_input" });

test.each(["", "My", 'a"b', "a b", "1a", "a$$", "a\n", "a".repeat(64)])(
  "the schema %j is refused",
  (schema) => {
    expect(() => migrationSql({ schema })).toThrow(invalid);
    expect(() => postgresStore({ query: vi.fn() }, { schema })).toThrow(invalid);
  },
);

test("a URL in place of a pool is explained", async () => {
  expect(() => postgresStore("postgres://")).toThrow("new pg.Pool");
  await expect(migrate("postgres://")).rejects.toThrow("new pg.Pool");
});

test.each(["a\0", "\ud83d", undefined])("the id %j never reaches the database", async (id) => {
  const pool = { query: vi.fn() };
  const store = postgresStore(pool);
  await expect(store.list(id)).rejects.toEqual(invalid);
  await expect(store.read({ tenantId: "a", conversationId: id })).rejects.toEqual(invalid);
  expect(pool.query).not.toHaveBeenCalled();
});
