import { ModelError, type ErrorKind } from "@windrow/model-adapters";
import type { z } from "zod";

export type AgentErrorCode =
  | "invalid_input"
  | "not_invocable"
  | "conversation_deleted"
  | "damaged_log"
  | "newer_log"
  | "disk_full"
  | "store_failed";

export class AgentError extends Error {
  override readonly name = "AgentError";
  readonly code: AgentErrorCode;

  constructor(code: AgentErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  /** Unlike `instanceof`, also true for an error from another installed copy of this package. */
  static isInstance(error: unknown): error is AgentError {
    return error instanceof Error && error.name === "AgentError";
  }
}

/** Why a step failed, as plain JSON. */
export interface Failure {
  code: string;
  message: string;
  /** Whether performing the same step later may succeed. */
  retryable: boolean;
  /** For a `ModelError`. */
  kind?: ErrorKind;
  retryAfterMs?: number;
}

const PERMANENT = new Set([
  "invalid_input",
  "not_invocable",
  "conversation_deleted",
  "damaged_log",
  "newer_log",
  "context_too_small",
  "invalid_state",
]);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a driver that does its own retries. An error that is not ours, such as a database's, is retryable. */
export function describeFailure(error: unknown): Failure {
  const message = messageOf(error);
  if (ModelError.isInstance(error)) {
    const { code, kind, retryable, retryAfterMs } = error;
    return { code, message, retryable, kind, ...(retryAfterMs !== undefined && { retryAfterMs }) };
  }
  const code = error instanceof Error && "code" in error ? String(error.code) : "unknown";
  return { code, message, retryable: !PERMANENT.has(code) };
}

/** The first fault in `value`, with its place as a path from `subject`. */
export function faultIn(schema: z.ZodType, value: unknown, subject: string): string | undefined {
  const issue = schema.safeParse(value).error?.issues[0];
  return issue && `${[subject, ...issue.path.map(String)].join(".")}: ${issue.message}`;
}

export function check(schema: z.ZodType, value: unknown, subject: string): void {
  const fault = faultIn(schema, value, subject);
  if (fault) throw new AgentError("invalid_input", fault);
}
