export type PostgresStoreErrorCode =
  "invalid_input" | "not_migrated" | "newer_schema" | "damaged_log" | "copy_conflict";

export class PostgresStoreError extends Error {
  override readonly name = "PostgresStoreError";
  readonly code: PostgresStoreErrorCode;

  constructor(code: PostgresStoreErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  /** Unlike `instanceof`, also true for an error from another installed copy of this package. */
  static isInstance(error: unknown): error is PostgresStoreError {
    return error instanceof Error && error.name === "PostgresStoreError";
  }
}
