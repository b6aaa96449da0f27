type Code =
  | "invalid_argument"
  | "invalid_state"
  | "unknown_token"
  | "invalid_tokenizer"
  | "unsupported_tokenizer";

const MARK = Symbol.for("windrow.TokensError");

/** Every error of this package. Test `code`, which is stable; the message is for people. */
export class TokensError extends Error {
  override readonly name = "TokensError";
  readonly code: Code;

  constructor(code: Code, message: string) {
    super(message);
    this.code = code;
    Object.defineProperty(this, MARK, { value: true });
  }

  /** Like `instanceof`, but also true for an error from another installed copy of the package. */
  static isInstance(error: unknown): error is TokensError {
    return typeof error === "object" && error !== null && MARK in error;
  }
}

export function invalidArgument(name: string, expected: string, value: unknown): TokensError {
  return new TokensError("invalid_argument", `${name} must be ${expected}, not ${show(value)}.`);
}

export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/** Counting a message or a list of parts in place of its text would give a wrong number silently. */
export function assertText(text: unknown): void {
  if (typeof text !== "string") throw invalidArgument("text", "a string", text);
}
