import type { Family, Format } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import * as z from "zod/mini";
import { callback, positiveInteger, string } from "./checks.js";
import { BUDGET_RATIO } from "./constants.js";
import { checked } from "./errors.js";
import { findMistakes, findMistakesInEach, type OptionKinds } from "./mistakes.js";
import { remembering } from "./size/remembering.js";
import { scaleOf, type CountOptions } from "./size/scale.js";
import type { ToolRule } from "./tool-rules.js";
import type { Progress, Summarize, SummarizeInContext } from "./summary/summarize.js";

const SUMMARY_TIMEOUT_MS = 120_000;
/** One compaction's summary reads at most this many times the limit, by default. */
export const SUMMARY_INPUT_RATIO = 5;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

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
  /** Set it to false where `requestPatch` cannot be sent, and the result is valid without it. */
  canPatch?: boolean | undefined;
  /** Adds a model's prose to the recap. If it fails, the result is the one made without it. */
  summarize?: Summarize | undefined;
  /** Beside `summarize`, writes the summary in one call that extends the cached request. */
  summarizeInContext?: SummarizeInContext<Wire> | undefined;
  /** The most of the conversation that one compaction's summary reads. Default: 5 × `maxTokens`. */
  maxSummaryInputTokens?: number | undefined;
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

/** The options of one call, checked and with their defaults. */
export interface Settings extends CompactOptions {
  format: Format<unknown>;
  count: Counter;
  family: Family | undefined;
  budgetRatio: number;
  summarizerWindow: number;
  summaryTimeoutMs: number;
  maxSummaryInputTokens: number;
  /** Where a summary written ahead ends. The turns from here on should stay whole, if they are few. */
  keepFrom?: number | undefined;
  /** Warnings about the options. */
  mistakes: string[];
}

const KINDS: OptionKinds<CompactOptions> = {
  format: "other",
  system: "other",
  tools: "other",
  model: "other",
  count: "other",
  family: "other",
  maxTokens: "other",
  budgetRatio: "other",
  force: "boolean",
  pin: "other",
  toolRules: "other",
  recallTool: "other",
  trustRecap: "boolean",
  canPatch: "boolean",
  summarize: "other",
  summarizeInContext: "other",
  maxSummaryInputTokens: "other",
  summarizerWindow: "other",
  summaryTimeoutMs: "other",
  summaryInstructions: "other",
  onProgress: "other",
  signal: "other",
};

const TOOL_RULE_KINDS: OptionKinds<object> = {
  kind: "string",
  worth: "other",
  keep: "boolean",
  describe: "function",
};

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
    maxSummaryInputTokens: z.optional(positiveInteger),
    summarizeInContext: z.optional(callback),
    summaryInstructions: z.optional(string),
    recallTool: z.optional(z.string().check(z.regex(/^[\w.:-]{1,128}$/, "must be a tool's name"))),
    count: z.optional(callback),
    pin: z.optional(callback),
    summarize: z.optional(callback),
    onProgress: z.optional(callback),
  },
  "must be an object with maxTokens",
);

/** `moreKinds` names the options that the caller takes beside those of `compact`. */
export function settingsOf(options: CompactOptions, moreKinds: OptionKinds<object> = {}): Settings {
  checked(schema, options, "options");
  const { format, family, count } = scaleOf(options);
  return {
    ...options,
    format,
    family,
    count: remembering(count),
    budgetRatio: options.budgetRatio ?? BUDGET_RATIO,
    summarizerWindow: options.summarizerWindow ?? options.maxTokens,
    summaryTimeoutMs: Math.min(options.summaryTimeoutMs ?? SUMMARY_TIMEOUT_MS, LONGEST_TIMER_MS),
    maxSummaryInputTokens: options.maxSummaryInputTokens ?? SUMMARY_INPUT_RATIO * options.maxTokens,
    mistakes: [
      ...findMistakes(options, { ...KINDS, ...moreKinds }, "options"),
      ...findMistakesInEach(options.toolRules, TOOL_RULE_KINDS, "options.toolRules"),
      ...(options.summarizeInContext && !options.summarize
        ? ["options.summarizeInContext was ignored, because it needs options.summarize beside it."]
        : []),
    ],
  };
}
