import type { Counter } from "./counter.js";
import { invalidArgument } from "./errors.js";
import { safeCount } from "./estimate/estimate.js";

/** Newer Claude models use about 1.5 times o200k's tokens. `safeCount` adds about a tenth. */
const CLAUDE_FACTOR = 1.47;

const claude: Counter = (text) => Math.ceil(CLAUDE_FACTOR * safeCount(text));
/** Qwen, Gemma and Mistral spell numbers digit by digit. */
const open: Counter = (text) =>
  Math.ceil(1.1 * safeCount(text) + 0.7 * (text.length - text.replace(/\d/g, "").length));

const NAMES: [RegExp, Counter][] = [
  [/claude/i, claude],
  [/qwen|gemma|gemini|llama|deepseek|mistral/i, open],
  [/gpt/i, safeCount],
];

/** An estimate that is rarely under the count of the model with this name. */
export function safeCounter(model: string, fallback: Counter = safeCount): Counter {
  if (typeof model !== "string") throw invalidArgument("model", "a string", model);
  return NAMES.find(([name]) => name.test(model))?.[1] ?? fallback;
}
