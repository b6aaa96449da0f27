export const EXIT = { ok: 0, badInput: 1, wrongCall: 2 } as const;

/** The command was called wrongly. */
export class UsageError extends Error {
  override readonly name = "UsageError";
  readonly code = "usage";

  static isInstance(error: unknown): error is UsageError {
    return error instanceof Error && error.name === "UsageError";
  }
}

/** The call was right, but a file could not be used. */
export class FileError extends Error {
  override readonly name = "FileError";
  readonly code = "file";

  static isInstance(error: unknown): error is FileError {
    return error instanceof Error && error.name === "FileError";
  }
}

/** Known by name, so that reporting an error loads none of the packages that throw them. */
const EXPECTED = new Set([
  "UsageError",
  "FileError",
  "LogError",
  "FormatError",
  "ContextTooSmallError",
]);

/** Whether the message alone tells the user what to do. Anything else is our fault. */
export function isExpected(error: unknown): error is Error {
  return error instanceof Error && EXPECTED.has(error.name);
}
