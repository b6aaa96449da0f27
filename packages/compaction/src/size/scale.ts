import { windrow, type Family, type Format } from "@windrow/messages";
import { safeCount, type Counter } from "@windrow/tokens";
import { InvalidInputError } from "../errors.js";

/** With the safe estimate's own margin, this covers the 1.5× o200k that newer Claude models use. */
const CLAUDE_RATIO = 1.35;

export interface CountOptions<Wire = unknown> {
  /** The API whose messages these are. Default: Windrow's own `Message`. */
  format?: Format<Wire, unknown> | undefined;
  /** A system prompt sent beside the messages, in any API's spelling. Counted, never changed. */
  system?: unknown;
  /** The tool definitions, in any API's spelling, with JSON Schemas. Counted, never changed. */
  tools?: unknown;
  /** Default: `safeCount`, scaled up for Claude. */
  count?: Counter | undefined;
  /** Whose model will read the request, where the format does not say. */
  family?: Family | undefined;
}

function counterFor(family: Family | undefined, custom: Counter | undefined): Counter {
  if (!custom) {
    const ratio = family === "anthropic" ? CLAUDE_RATIO : 1;
    return (text) => Math.ceil(safeCount(text) * ratio);
  }
  return (text) => {
    const tokens = custom(text);
    // NaN compares as "fits", which would hand back a conversation of any size.
    if (Number.isFinite(tokens) && tokens >= 0) return tokens;
    throw new InvalidInputError("options.count must return a number, 0 or more");
  };
}

export function scaleOf(options: CountOptions): {
  format: Format<unknown>;
  count: Counter;
  family: Family | undefined;
} {
  const format = options.format ?? windrow;
  const family = options.family ?? format.family;
  return { format, family, count: counterFor(family, options.count) };
}
