import type { Diagnostic } from "./types.js";

export type DefinitionErrorCode =
  | "no_frontmatter"
  | "unclosed_frontmatter"
  | "unsupported_frontmatter"
  | "invalid_toml"
  | "missing_prompt"
  | "too_large"
  | "not_text"
  | "unreadable"
  | "outside_folder"
  | "missing_argument"
  | "invalid_definition"
  | "missing_tenant";

export class DefinitionError extends Error {
  override readonly name = "DefinitionError";
  readonly code: DefinitionErrorCode;
  /** The message without its place. */
  readonly reason: string;
  readonly path: string | undefined;
  readonly line: number | undefined;

  constructor(code: DefinitionErrorCode, reason: string, path?: string, line?: number) {
    super(path ? `${path}${line ? `:${line}` : ""}: ${reason}` : reason);
    this.code = code;
    this.reason = reason;
    this.path = path;
    this.line = line;
  }

  /** Unlike `instanceof`, this also holds for an error from another installed copy of the package. */
  static isInstance(error: unknown): error is DefinitionError {
    return error instanceof Error && error.name === "DefinitionError" && "reason" in error;
  }
}

/** A fault of one file as a diagnostic. Any other error is a bug, and is thrown on. */
export function toDiagnostic(error: unknown, path: string): Diagnostic {
  if (!(error instanceof DefinitionError)) throw error;
  const { code, reason, line = 1 } = error;
  return { severity: "error", code, message: reason, path, line };
}
