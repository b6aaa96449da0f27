export type LogErrorCode =
  | "unreadable"
  | "too-large"
  | "too-deep"
  | "not-utf8"
  | "empty"
  | "not-a-transcript"
  | "invalid-json"
  | "invalid-record"
  | "several-conversations";

/** A line of a file, counted from 1, or an index into its list of messages, counted from 0. */
export interface Place {
  line?: number | undefined;
  index?: number | undefined;
}

const MARK = Symbol.for("windrow.LogError");

/** Why a file cannot be read as a transcript. Its message names the file, the place and the cause. */
export class LogError extends Error {
  override readonly name = "LogError";
  readonly code: LogErrorCode;
  readonly file: string;
  readonly line: number | undefined;
  readonly index: number | undefined;

  /** As `instanceof`, but also true of an error from another installed copy of this package. */
  static isInstance(error: unknown): error is LogError {
    return typeof error === "object" && error !== null && MARK in error;
  }

  constructor(
    code: LogErrorCode,
    reason: string,
    { file, line, index, cause }: Place & { file: string; cause?: unknown },
  ) {
    const place = line
      ? `, line ${line}`
      : index === undefined
        ? ""
        : `, message at index ${index}`;
    super(`${file}${place}: ${reason}`, { cause });
    Object.defineProperty(this, MARK, { value: true });
    this.code = code;
    this.file = file;
    this.line = line;
    this.index = index;
  }
}
