// What a provider's usage reports and overflows have shown. It is stored, in a compactor's state and
// in the runtime's log, so every field is optional and keeps its meaning.
import type { MeterState } from "@windrow/tokens";
import * as z from "zod/mini";
import { isRecord } from "../json.js";

/** One answered request. */
export interface UsageReport {
  /** Its size by the uncorrected counter. */
  counted: number;
  /** How much of that is plain text, which every provider counts. Default: all of it. */
  text?: number | undefined;
  /** All input tokens that the provider reported. */
  reported: number;
}

/** Plain JSON. Store it as it is. */
export interface LimitsState {
  meter?: MeterState | undefined;
  /** The window that the server showed, in its own tokens. */
  window?: number | undefined;
  /** The most to count in a request, where the window did not explain an overflow. */
  ceiling?: number | undefined;
  /** A lesson that is in doubt lapses after `span` answers, of which `left` remain. */
  guess?: { span: number; left: number; isWindow: boolean } | undefined;
  /** The largest request that the server has reported since it last refused one. */
  answered?: number | undefined;
  /** Overflows since the last answer. */
  overflows?: number | undefined;
  /** The last report, if it was too high to believe alone. */
  inflated?: UsageReport | undefined;
  /** The first of the latest reports that have stayed level. */
  level?: UsageReport | undefined;
}

const number = z.optional(z.number());
const report = z.optional(z.object({ counted: z.number(), text: number, reported: z.number() }));

export const limitsSchema = z.object({
  // `createMeter` checks its own state.
  meter: z.optional(z.custom<MeterState>(isRecord)),
  window: number,
  ceiling: number,
  guess: z.optional(z.object({ span: z.number(), left: z.number(), isWindow: z.boolean() })),
  answered: number,
  overflows: number,
  inflated: report,
  level: report,
});

/** Usage that is summed over two passes of a provider's own tool is at least twice the request. */
const INFLATED = 1.5;
/** No tokenizer makes this many tokens of one that we count. */
const IMPLAUSIBLE_RATIO = 4.5;
/** A provider's hidden prompt can dwarf this many tokens, so a smaller gap shows nothing. */
const NOISE = 1000;
/** No tokenizer makes so few tokens of one that we count. */
const CUT_RATIO = 0.45;
/** The smallest default window of a local server is 2,048 tokens. */
const LEAST_WINDOW = 1500;

/** Whether a report is so far above its prediction that it needs a second one to confirm it. */
export function isInflated(
  { counted, reported }: UsageReport,
  predicted: number,
  believed: readonly { counted: number }[],
): boolean {
  if (reported <= INFLATED * predicted) return false;
  const isImplausible = counted >= NOISE && reported > IMPLAUSIBLE_RATIO * counted;
  return isImplausible || believed.some((other) => other.counted >= counted / 2);
}

const textIn = ({ counted, text = counted }: UsageReport): number => text;

/** Whether the server reported much less than it was sent. */
export function looksCut(report: UsageReport): boolean {
  return report.reported < CUT_RATIO * textIn(report) && textIn(report) - report.reported > NOISE;
}

/** Whether `later` reports about as much as `first`, for a request that is no smaller. */
export function staysLevel(first: UsageReport, later: UsageReport): boolean {
  const change = later.reported / first.reported;
  return change > 0.75 && change < 1.1 && textIn(later) >= textIn(first);
}

/** Whether level reports show a window: the request has grown, and what the server read has not. */
export function showsWindow(first: UsageReport, later: UsageReport): boolean {
  const growth = textIn(later) - textIn(first);
  if (later.reported < LEAST_WINDOW || later.reported > 0.75 * textIn(later)) return false;
  const isExact = growth > 0 && later.reported === first.reported && looksCut(later);
  return isExact || growth > 0.3 * first.reported;
}
