import type { Reply } from "../model.js";

export type ErrorKind =
  | "context_overflow"
  | "rate_limit"
  | "quota"
  | "auth"
  | "overloaded"
  | "server"
  | "content_filter"
  | "invalid_request"
  | "invalid_response"
  | "network"
  | "timeout"
  | "unknown";

export interface Classification {
  kind: ErrorKind;
  /** For an overflow: the most tokens that the server takes, where it says. */
  limit?: number;
  /** For an overflow: the tokens that it counted against `limit`, which may include the reply's. */
  requested?: number;
}

export interface ModelErrorDetails extends Classification {
  status?: number | undefined;
  /** Default: whether waiting can cure this kind. */
  retryable?: boolean | undefined;
  retryAfterMs?: number | undefined;
  reply?: Reply | undefined;
  cause?: unknown;
}

const TRANSIENT: readonly ErrorKind[] = [
  "rate_limit",
  "overloaded",
  "server",
  "invalid_response",
  "network",
  "timeout",
];

/** A model call that failed. */
export class ModelError extends Error {
  override readonly name = "ModelError";
  readonly code = "model_error";
  readonly kind: ErrorKind;
  /** Whether the same request may succeed later. */
  readonly retryable: boolean;
  declare readonly status?: number;
  declare readonly limit?: number;
  declare readonly requested?: number;
  /** How long the server asked us to wait. */
  declare readonly retryAfterMs?: number;
  /** The reply, where a whole one arrived but cannot be trusted. Its usage was billed. */
  declare readonly reply?: Reply;

  constructor(message: string, { kind, retryable, cause, ...facts }: ModelErrorDetails) {
    super(message, cause === undefined ? undefined : { cause });
    this.kind = kind;
    this.retryable = retryable ?? TRANSIENT.includes(kind);
    const known = Object.entries(facts).filter(([, value]) => value !== undefined);
    Object.assign(this, Object.fromEntries(known));
  }

  /** Unlike `instanceof`, also true for an error from another installed copy of this package. */
  static isInstance(error: unknown): error is ModelError {
    return error instanceof Error && "code" in error && error.code === "model_error";
  }
}

export type ConfigErrorCode =
  "unknown_provider" | "unknown_model" | "missing_key" | "invalid_option";

/** A model that cannot be set up as asked. Nothing was sent. */
export class ModelConfigError extends Error {
  override readonly name = "ModelConfigError";
  readonly code: ConfigErrorCode;

  constructor(code: ConfigErrorCode, message: string) {
    super(message);
    this.code = code;
  }

  /** Unlike `instanceof`, also true for an error from another installed copy of this package. */
  static isInstance(error: unknown): error is ModelConfigError {
    return error instanceof Error && error.name === "ModelConfigError";
  }
}
