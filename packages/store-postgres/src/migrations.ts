import { checkPool, schemaOf, sqlStateOf, UNDEFINED_TABLE } from "./database.js";
import type { Pool, PostgresOptions } from "./database.js";
import { PostgresStoreError } from "./errors.js";

/** "windrow" in ASCII, as the key of an advisory lock. */
const LOCK = 0x77696e64726f77n;

// The tables are a stored format: add to this list, and never edit what is in it.
const MIGRATIONS: ((schema: string) => string)[] = [
  (schema) => `
    CREATE TABLE "${schema}".conversations (
      tenant_id text COLLATE "C" NOT NULL,
      conversation_id text COLLATE "C" NOT NULL,
      length integer NOT NULL,
      checkpoint integer NOT NULL,
      updated_at timestamptz NOT NULL DEFAULT now(),
      PRIMARY KEY (tenant_id, conversation_id)
    );
    CREATE TABLE "${schema}".events (
      tenant_id text COLLATE "C" NOT NULL,
      conversation_id text COLLATE "C" NOT NULL,
      position integer NOT NULL,
      -- Not jsonb, which reorders keys and rejects NUL.
      event text NOT NULL,
      PRIMARY KEY (tenant_id, conversation_id, position),
      FOREIGN KEY (tenant_id, conversation_id) REFERENCES "${schema}".conversations ON DELETE CASCADE
    );`,
];

/** One statement that brings the tables up to date, from any version. It can be run repeatedly. */
export function migrationSql(options: PostgresOptions = {}): string {
  const schema = schemaOf(options);
  const steps = MIGRATIONS.map(
    (migration, index) => `
  IF NOT EXISTS (SELECT FROM "${schema}".migrations WHERE version = ${index + 1}) THEN${migration(schema)}
    INSERT INTO "${schema}".migrations (version) VALUES (${index + 1});
  END IF;`,
  );
  // CREATE SCHEMA IF NOT EXISTS would need the right to create one even where it exists.
  return `DO $$ BEGIN
  PERFORM pg_advisory_xact_lock(${LOCK});
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = '${schema}') THEN
    CREATE SCHEMA "${schema}";
  END IF;
  CREATE TABLE IF NOT EXISTS "${schema}".migrations (
    version integer PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
  );${steps.join("")}
END $$;`;
}

/** Creates or updates the tables. Any number of processes may call it at once. */
export async function migrate(pool: Pool, options: PostgresOptions = {}): Promise<void> {
  checkPool(pool);
  const schema = schemaOf(options);
  const version = await versionOf(pool, schema);
  if (version > MIGRATIONS.length) {
    const advice = "Upgrade @windrow/store-postgres to use it.";
    throw new PostgresStoreError(
      "newer_schema",
      `Schema ${schema} has version ${version}. ${advice}`,
    );
  }
  if (version === MIGRATIONS.length) return;
  // One query is one transaction. At a stricter level, it would not see the work that it waited for.
  await pool.query(`SET TRANSACTION ISOLATION LEVEL READ COMMITTED; ${migrationSql(options)}`);
}

async function versionOf(pool: Pool, schema: string): Promise<number> {
  try {
    const { rows } = await pool.query(`SELECT max(version) AS version FROM "${schema}".migrations`);
    return Number((rows as { version: number | null }[])[0]?.version);
  } catch (error) {
    if (sqlStateOf(error) === UNDEFINED_TABLE) return 0;
    throw error;
  }
}
