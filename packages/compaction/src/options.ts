import { windrow, type Family, type Format, type Part } from "@windrow/messages";
import { safeCount, type Counter } from "@windrow/tokens";
import * as z from "zod/mini";
import { callback, positiveInteger, string } from "./checks.js";
import { BUDGET_RATIO } from "./constants.js";
import { checked, InvalidInputError } from "./errors.js";
import type { Reading } from "./ledger/reading.js";
import { escape } from "./recap/layout.js";
import { remembering } from "./size/remembering.js";
import type { Progress, Summarize } from "./summary/map-reduce.js";

/** With the safe estimate's own margin, this covers the 1.5× o200k that newer Claude models use. */
const CLAUDE_RATIO = 1.35;
const SUMMARY_TIMEOUT_MS = 120_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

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

export interface ToolRule {
  /** Pins each call of this tool, with its result. */
  keep?: boolean | undefined;
  /** What the ledger should say came of a call. Such a call ranks as an action. Must not throw. */
  describe?: ((call: { input: string; output: string; isError: boolean }) => string) | undefined;
}

export interface CompactOptions<M = unknown, Wire = M> extends CountOptions<Wire> {
  /** The hard limit on the request's input. Leave room for the reply. */
  maxTokens: number;
  /** The share of the free room to fill, once the limit is passed. Default: 0.6. */
  budgetRatio?: number | undefined;
  /** Compacts down to that share even if the conversation is within the limit. */
  force?: boolean | undefined;
  /** Whether to keep this message whole. Must not throw. */
  pin?: ((message: M) => boolean) | undefined;
  /** By tool name. */
  toolRules?: Record<string, ToolRule> | undefined;
  /** The name under which the model can call `recall`. Only then does the recap mention it. */
  recallTool?: string | undefined;
  /** Set it to false where a stranger wrote the first message, which could imitate a recap. */
  trustRecap?: boolean | undefined;
  /** Adds a model's prose to the recap. If it fails, the result is the one made without it. */
  summarize?: Summarize | undefined;
  /** The summariser's context window, prompt and reply together. Default: `maxTokens`. */
  summarizerWindow?: number | undefined;
  /** One deadline for all of a compaction's summariser calls. Default: two minutes. */
  summaryTimeoutMs?: number | undefined;
  /** Added to each of the summariser's prompts. */
  summaryInstructions?: string | undefined;
  /** Told of summariser calls planned and done. Must not throw. */
  onProgress?: ((progress: Progress) => void) | undefined;
  signal?: AbortSignal | undefined;
}

/** The options of one call, checked and with their defaults, and what that call has worked out. */
export interface Settings extends CompactOptions {
  format: Format<unknown>;
  count: Counter;
  family: Family | undefined;
  budgetRatio: number;
  summarizerWindow: number;
  summaryTimeoutMs: number;
  /** The tokens that an entry takes in a recap's list. */
  countEntry: Counter;
  /** By result. A call is read to mask it, to size the ledger, and to write the ledger. */
  readings: Map<Part, Reading>;
}

const schema = z.object(
  {
    maxTokens: positiveInteger,
    format: z.optional(
      z.object({ read: callback, write: callback, check: callback }, "must be a Format"),
    ),
    family: z.optional(
      z.enum(["openai", "anthropic", "gemini"], "must be openai, anthropic or gemini"),
    ),
    budgetRatio: z.optional(
      z.custom(
        (value) => typeof value === "number" && value > 0 && value <= 1,
        "must be in (0, 1]",
      ),
    ),
    summarizerWindow: z.optional(positiveInteger),
    summaryTimeoutMs: z.optional(positiveInteger),
    summaryInstructions: z.optional(string),
    recallTool: z.optional(z.string().check(z.regex(/^[\w.:-]{1,128}$/, "must be a tool's name"))),
    count: z.optional(callback),
    pin: z.optional(callback),
    summarize: z.optional(callback),
    onProgress: z.optional(callback),
  },
  "must be an object with maxTokens",
);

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

export function scaleOf(options: CountOptions): Pick<Settings, "format" | "count" | "family"> {
  const format = options.format ?? windrow;
  const family = options.family ?? format.family;
  return { format, family, count: counterFor(family, options.count) };
}

export function settingsOf(options: CompactOptions): Settings {
  checked(schema, options, "options");
  const { format, family, count } = scaleOf(options);
  return {
    ...options,
    format,
    family,
    count: remembering(count),
    countEntry: remembering((entry) => count(`${escape(entry)}\n`)),
    readings: new Map(),
    budgetRatio: options.budgetRatio ?? BUDGET_RATIO,
    summarizerWindow: options.summarizerWindow ?? options.maxTokens,
    summaryTimeoutMs: Math.min(options.summaryTimeoutMs ?? SUMMARY_TIMEOUT_MS, LONGEST_TIMER_MS),
  };
}

export function ruleFor(tool: string, { toolRules = {} }: Settings): ToolRule | undefined {
  return Object.hasOwn(toolRules, tool) ? toolRules[tool] : undefined;
}
