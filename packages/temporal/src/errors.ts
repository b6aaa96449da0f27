export type ConversationErrorCode = "invalid_input" | "not_signalled" | "not_running" | "not_found";

export class ConversationError extends Error {
  override readonly name = "ConversationError";
  readonly code: ConversationErrorCode;

  constructor(code: ConversationErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  /** Unlike `instanceof`, also true for an error from another installed copy of this package. */
  static isInstance(error: unknown): error is ConversationError {
    return error instanceof Error && error.name === "ConversationError";
  }
}
