// The state is a stored format: a version that is released must stay readable in every later release.
import type { MeterState } from "@windrow/tokens";
import * as z from "zod/mini";
import { checked, InvalidInputError } from "../errors.js";
import { isRecord } from "../json.js";
import type { Changes } from "../view/entry.js";

/** How the last view was made from the history. Indexes count from the first turn after the system's. */
export interface Plan {
  /** How many turns the plan depends on, and their fingerprint. */
  covers: number;
  fingerprint: string;
  recap?: string | undefined;
  /** The turns before this are in the recap, but for those `held`. */
  cut: number;
  held: number[];
  changes: Record<number, Changes>;
  /** How many faults the history had. Reasoning is dropped only for a new one. */
  repairs: number;
  staleReasoning: boolean;
}

/** A request's size by the uncorrected counter, and the limit that it was made for. */
interface Size {
  tokens: number;
  maxTokens: number;
}

/** Plain JSON. Store it as it is: its fields are not an API. */
export interface CompactorState {
  version: 1;
  plan?: Plan | undefined;
  meter?: MeterState | undefined;
  /** The last request, until its usage or overflow is reported. */
  pending?: Size | undefined;
  /** What an overflow showed to be the most, while `maxTokens` stays the same. */
  ceiling?: Size | undefined;
}

const index = z.int().check(z.nonnegative());
const text = z.optional(z.string());
const size = z.optional(z.object({ tokens: z.number(), maxTokens: z.number() }));
const change = z.nullable(
  z.object({ text, input: text, output: text, dropAttachments: z.optional(z.boolean()) }),
);

const schema = z.object({
  version: z.literal(1),
  plan: z.optional(
    z.object({
      covers: index,
      fingerprint: z.string(),
      recap: text,
      cut: index,
      held: z.array(index),
      changes: z.record(z.string(), z.record(z.string(), change)),
      repairs: index,
      staleReasoning: z.boolean(),
    }),
  ),
  // `createMeter` checks its own state.
  meter: z.optional(z.custom<MeterState>(isRecord)),
  pending: size,
  ceiling: size,
});

export function readState(saved: unknown): CompactorState {
  if (saved === undefined || saved === null) return { version: 1 };
  if (isRecord(saved) && typeof saved.version === "number" && saved.version > 1) {
    throw new InvalidInputError(`options.state has version ${saved.version}, from a newer release`);
  }
  return checked(schema, saved, "options.state");
}
