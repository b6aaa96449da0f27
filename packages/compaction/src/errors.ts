import type { z } from "zod/mini";
import { isRecord } from "./json.js";

/** Tokens taken by each thing that compaction cannot make smaller. */
export interface FixedTokens {
  system: number;
  tools: number;
  pins: number;
  /** Its signed reasoning and media, and the least that a clip leaves of the rest. */
  newestStep: number;
  /** The shortest recap, and the request's own framing. */
  framing: number;
}

const LABELS: Record<keyof FixedTokens, string> = {
  system: "system prompt",
  tools: "tools",
  pins: "pinned messages",
  newestStep: "newest step",
  framing: "recap and framing",
};

function isNamed(error: unknown, name: string, code: string): boolean {
  return isRecord(error) && error.name === name && error.code === code;
}

/** What cannot be clipped takes more than the limit. Trying again will not help. */
export class ContextTooSmallError extends Error {
  override readonly name = "ContextTooSmallError";
  readonly code = "context_too_small";
  readonly maxTokens: number;
  readonly needed: number;
  readonly tokens: FixedTokens;

  constructor(maxTokens: number, tokens: FixedTokens) {
    const kinds = (Object.keys(LABELS) as (keyof FixedTokens)[]).filter((kind) => tokens[kind] > 0);
    const needed = kinds.reduce((total, kind) => total + tokens[kind], 0);
    const shares = kinds.map((kind) => `${LABELS[kind]} ${tokens[kind]}`).join(", ");
    super(
      `The conversation cannot fit in ${maxTokens} tokens: what cannot be clipped takes ${needed} ` +
        `(${shares}). Raise the limit, or make those smaller.`,
    );
    this.maxTokens = maxTokens;
    this.needed = needed;
    this.tokens = tokens;
  }

  /** Like `instanceof`, and also true for an error from another copy of this package. */
  static isInstance(error: unknown): error is ContextTooSmallError {
    return isNamed(error, "ContextTooSmallError", "context_too_small");
  }
}

/** An option, a transcript or a saved state is not what it should be. */
export class InvalidInputError extends Error {
  override readonly name = "InvalidInputError";
  readonly code = "invalid_input";

  /** Like `instanceof`, and also true for an error from another copy of this package. */
  static isInstance(error: unknown): error is InvalidInputError {
    return isNamed(error, "InvalidInputError", "invalid_input");
  }
}

/** Checks `value`, naming the first field at fault as a path from `subject`. */
export function checked<T>(schema: z.ZodMiniType<T>, value: unknown, subject: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = [subject, ...(issue?.path ?? []).map(String)].join(".");
  throw new InvalidInputError(
    `${place} ${issue?.message.replace(/^Invalid input/, "is not valid")}`,
  );
}
