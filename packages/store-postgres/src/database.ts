import { PostgresStoreError } from "./errors.js";

/** All that is used of a `pg.Pool`. */
export interface Pool {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[]; rowCount: number | null }>;
}

export interface PostgresOptions {
  /** The schema that holds the tables. Default: `windrow`. */
  schema?: string | undefined;
}

export const UNDEFINED_TABLE = "42P01";
export const SERIALIZATION_FAILURE = "40001";

export function sqlStateOf(error: unknown): unknown {
  return (error as { code?: unknown } | undefined)?.code;
}

/** The name goes into SQL as it is, so only a plain one is taken. */
export function schemaOf({ schema = "windrow" }: PostgresOptions): string {
  if (/^[a-z_][a-z\d_]{0,62}$/.test(schema)) return schema;
  const rule = "must be 1 to 63 lower-case letters, digits or _, and not start with a digit";
  throw new PostgresStoreError("invalid_input", `The schema ${JSON.stringify(schema)} ${rule}.`);
}

export function checkPool(pool: Pool): void {
  if (typeof pool?.query === "function") return;
  const advice = "such as new pg.Pool({ connectionString })";
  throw new PostgresStoreError("invalid_input", `The first argument must be a pool, ${advice}.`);
}
