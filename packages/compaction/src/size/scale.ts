import { windrow, type Family, type Format } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import { safeCounter } from "@windrow/tokens/families";
import { InvalidInputError } from "../errors.js";

/** A name that stands for each family's models. */
const MODEL_NAMES: Record<Family, string> = {
  openai: "gpt",
  anthropic: "claude",
  gemini: "gemini",
};

export interface CountOptions<Wire = unknown> {
  /** The API whose messages these are. Default: Windrow's own `Message`. */
  format?: Format<Wire, unknown> | undefined;
  /** A system prompt sent beside the messages, in any API's spelling. Counted, never changed. */
  system?: unknown;
  /** The tool definitions, in any API's spelling, with JSON Schemas. Counted, never changed. */
  tools?: unknown;
  /** The model's name or id, such as `qwen3:8b`. It chooses the estimate, and nothing is called. */
  model?: string | undefined;
  /** Default: an estimate that is safe for `model`, or else for `family`. */
  count?: Counter | undefined;
  /** Whose model will read the request, where neither `model` nor the format says. */
  family?: Family | undefined;
}

function checkedCounter(count: Counter): Counter {
  return (text) => {
    const tokens = count(text);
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
  const model = options.model ?? "";
  if (typeof model !== "string") {
    throw new InvalidInputError("options.model must be the model's name, as a string");
  }
  // The name outranks the format: gateways and local servers offer any model through any API.
  const named = (["anthropic", "gemini"] as const).find((family) =>
    model.toLowerCase().includes(MODEL_NAMES[family]),
  );
  const family = options.family ?? named ?? format.family;
  const count = options.count
    ? checkedCounter(options.count)
    : safeCounter(model, safeCounter(MODEL_NAMES[family ?? "openai"]));
  return { format, family, count };
}
