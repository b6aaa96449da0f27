// The state is a stored format: a version that is released must stay readable in every later release.
import * as z from "zod/mini";
import { checked, InvalidInputError } from "../errors.js";
import { isRecord } from "../json.js";
import { limitsSchema, type LimitsState } from "../limits/evidence.js";
import type { Changes } from "../view/entry.js";

/** A decision holds while the first `covers` turns have this fingerprint. */
export interface Basis {
  covers: number;
  fingerprint: string;
}

/** How the last view was made from the history. Indexes count from the first turn after the system's. */
export interface Plan extends Basis {
  recap?: string | undefined;
  /** The turns before this are in the recap, but for those `held`. */
  cut: number;
  held: number[];
  changes: Record<number, Changes>;
  /** What each changed turn, with those before it, was. A version 1 plan has none. */
  checks?: Record<number, string> | undefined;
  /** How many turns the history had, and how many of them the recap's summary has read. */
  turns?: number | undefined;
  summarized?: number | undefined;
  /** The requests go on as version 1 made them, so that the provider's cache holds. */
  version1Bridges?: boolean | undefined;
  /** How many faults the history had. Reasoning is dropped only for a new one. */
  repairs: number;
  staleReasoning: boolean;
}

/** A summary of the start of a history. Plain JSON: its fields are not an API. */
export interface SavedSummary extends Basis {
  text: string;
  /** What it cost to write ahead, until a compaction uses it and its receipt says so. */
  cost?: { calls: number; inputTokens: number; outputTokens: number } | undefined;
}

/** What `autoRecall` added to the last of the turns that it covers. */
export interface Recalled extends Basis {
  text: string;
}

/** The last request, until its usage or overflow is reported. */
interface Pending {
  /** By the uncorrected counter: all of it, and its plain text. */
  tokens: number;
  text?: number | undefined;
  maxTokens: number;
  contextWindow?: number | undefined;
  maxOutputTokens?: number | undefined;
}

/** Plain JSON. Store it as it is: its fields are not an API. */
export interface CompactorState {
  version: 1 | 2;
  plan?: Plan | undefined;
  /** How many turns the history had at the first plan. Later thinking never followed it unchanged. */
  editedSince?: number | undefined;
  /** Oldest first. They outlast the plan, so that an edit pays only for what follows it. */
  summaries?: SavedSummary[] | undefined;
  /** The finished calls of a summary that is not finished, by a digest of what each read. */
  parts?: Record<string, string> | undefined;
  /** The summary that was begun ahead of the next compaction. */
  begun?: Basis | undefined;
  recalled?: Recalled[] | undefined;
  limits?: LimitsState | undefined;
  /** The `maxTokens` under which `limits` learned from overflows. */
  maxTokens?: number | undefined;
  pending?: Pending | undefined;
  /** For the next receipt. */
  warning?: string | undefined;
}

const index = z.int().check(z.nonnegative());
const text = z.optional(z.string());
const number = z.optional(z.number());
const size = { tokens: z.number(), maxTokens: z.number() };
const basis = { covers: index, fingerprint: z.string() };
// Loose, so that a kind of change that is added later is not lost in reading.
const change = z.nullable(
  z.looseObject({ text, input: text, output: text, dropAttachments: z.optional(z.boolean()) }),
);

export const summarySchema = z.object({
  ...basis,
  text: z.string(),
  cost: z.optional(z.object({ calls: index, inputTokens: z.number(), outputTokens: z.number() })),
});

const schema = z.object({
  version: z.literal([1, 2]),
  plan: z.optional(
    z.object({
      ...basis,
      recap: text,
      cut: index,
      held: z.array(index),
      changes: z.record(z.string(), z.record(z.string(), change)),
      checks: z.optional(z.record(z.string(), z.string())),
      turns: z.optional(index),
      summarized: z.optional(index),
      version1Bridges: z.optional(z.boolean()),
      repairs: index,
      staleReasoning: z.boolean(),
    }),
  ),
  editedSince: z.optional(index),
  summaries: z.optional(z.array(summarySchema)),
  parts: z.optional(z.record(z.string(), z.string())),
  begun: z.optional(z.object(basis)),
  recalled: z.optional(z.array(z.object({ ...basis, text: z.string() }))),
  limits: z.optional(limitsSchema),
  maxTokens: number,
  pending: z.optional(
    z.object({ ...size, text: number, contextWindow: number, maxOutputTokens: number }),
  ),
  warning: text,
  // Version 1 had these in place of `limits`.
  meter: limitsSchema.shape.meter,
  ceiling: z.optional(z.object(size)),
});

function checkedState(saved: unknown): z.infer<typeof schema> {
  try {
    return checked(schema, saved, "options.state");
  } catch (error) {
    const advice = "Leave the state out to start afresh, which costs one compaction.";
    throw new InvalidInputError(`${(error as Error).message}. ${advice}`);
  }
}

export function readState(saved: unknown): CompactorState {
  if (saved === undefined || saved === null) return { version: 2 };
  if (isRecord(saved) && typeof saved.version === "number" && saved.version > 2) {
    throw new InvalidInputError(`options.state has version ${saved.version}, from a newer release`);
  }
  const { meter, ceiling, ...state } = checkedState(saved);
  if (state.version === 2) return state;
  const limits = { meter, ceiling: ceiling?.tokens };
  return { ...state, version: 2, limits, maxTokens: ceiling?.maxTokens };
}
