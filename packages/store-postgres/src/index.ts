export { copyConversations, type CopyOptions, type CopyResult } from "./copy.js";
export type { Pool, PostgresOptions } from "./database.js";
export { PostgresStoreError, type PostgresStoreErrorCode } from "./errors.js";
export { migrate, migrationSql } from "./migrations.js";
export { postgresStore } from "./store.js";
