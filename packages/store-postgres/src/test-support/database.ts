import pg from "pg";
import { onTestFinished } from "vitest";

export const freshName = () => `test_${crypto.randomUUID().replaceAll("-", "")}`;

export function openPool(options = {}) {
  const connectionString = process.env.WINDROW_POSTGRES_URL;
  if (!connectionString) throw new Error("Set WINDROW_POSTGRES_URL, or use npm run test:servers.");
  const pool = new pg.Pool({ connectionString, ...options });
  onTestFinished(() => pool.end());
  return pool;
}

/** A pool, and the name of a schema that does not exist yet and is dropped after the test. */
export function scratch(options = {}) {
  const [pool, schema] = [openPool(options), freshName()];
  onTestFinished(() => pool.query(`DROP SCHEMA IF EXISTS ${schema} CASCADE`));
  return { pool, schema };
}
