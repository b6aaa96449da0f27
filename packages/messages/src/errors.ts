/** A value is not a message of the format that was asked to read it. It quotes no message text. */
export class FormatError extends Error {
  override readonly name = "FormatError";
  readonly code = "invalid-message";
  /** The path to the field at fault, such as `content[2].tool_use_id`. */
  readonly field: string | undefined;
  /** The message's place, where a whole conversation was read. */
  readonly index: number | undefined;

  constructor(
    message: string,
    options: { field?: string | undefined; index?: number; cause?: unknown } = {},
  ) {
    super(message, options);
    this.field = options.field;
    this.index = options.index;
  }

  /** Unlike `instanceof`, also true for an error from another installed copy of this package. */
  static isInstance(error: unknown): error is FormatError {
    return error instanceof Error && "code" in error && error.code === "invalid-message";
  }
}

/** Reads a conversation, and adds the message's index to any `FormatError`. */
export function readAll<M, Read>(read: (message: M) => Read, messages: readonly M[]): Read[] {
  return Array.from(messages, (message, index) => {
    try {
      return read(message);
    } catch (error) {
      if (!FormatError.isInstance(error)) throw error;
      throw new FormatError(`Message ${index}: ${error.message}`, { field: error.field, index });
    }
  });
}
