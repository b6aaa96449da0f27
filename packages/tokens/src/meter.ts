import { learn, type Calibration, type MeterReport } from "./calibration.js";
import type { Counter } from "./counter.js";
import { invalidArgument, TokensError } from "./errors.js";

/** Plain JSON, to be stored and given back to `createMeter` as it is. */
export interface MeterState extends Calibration {
  version: 1;
}

export interface MeterOptions {
  /** The provider's tokens for each base token, until a report says otherwise. Default: 1. */
  ratio?: number | undefined;
  /** From an earlier meter with the same counter and model. Takes the place of `ratio`. */
  state?: MeterState | undefined;
}

export interface Meter {
  /** The provider's tokens in one text: the base count times the ratio, with no overhead. */
  count: Counter;
  /** What the provider would report for a whole request of `counted` base tokens. */
  predict: (counted: number) => number;
  /** The largest base count that is predicted to fit in `limit`, or 0 if there is none. */
  budget: (limit: number) => number;
  /** Learns from one request. A report of zero, or one that is not a number, is ignored. */
  observe: (report: MeterReport) => void;
  state: () => MeterState;
}

/** Wraps `count` in a meter that corrects itself from the input tokens that a provider reports. */
export function createMeter(count: Counter, { ratio = 1, state }: MeterOptions = {}): Meter {
  if (typeof count !== "function") throw invalidArgument("count", "a function", count);
  if (!isPositive(ratio)) throw invalidArgument("ratio", "a positive number", ratio);
  let known: Calibration = state
    ? readState(state)
    : { ratio, overhead: 0, reports: [], doubted: [] };

  const predict = (counted: number): number => roundUp(known.ratio * counted + known.overhead);

  return {
    count: (text) => roundUp(known.ratio * count(text)),
    predict,
    budget(limit) {
      const nearest = Math.round((Math.floor(limit) - known.overhead) / known.ratio);
      return Math.max(0, predict(nearest) <= limit ? nearest : nearest - 1);
    },
    observe({ counted, reported }) {
      if (isReport({ counted, reported })) known = learn(known, { counted, reported });
    },
    state: () => ({ version: 1, ...copy(known) }),
  };
}

/** Rounds up, but not on the error of floating point: 1.1 × 100 is 110. */
function roundUp(tokens: number): number {
  return Math.max(0, Math.ceil(tokens - 1e-6));
}

function isPositive(value: number): boolean {
  return Number.isFinite(value) && value > 0;
}

function isReport(report: MeterReport | null): boolean {
  return !!report && isPositive(report.counted) && isPositive(report.reported);
}

function readState({ version, ratio, overhead, reports, doubted }: MeterState): Calibration {
  const checks = {
    version: version === 1,
    ratio: isPositive(ratio),
    overhead: overhead === 0 || isPositive(overhead),
    reports: Array.isArray(reports) && reports.every(isReport),
    doubted: Array.isArray(doubted) && doubted.every(isReport),
  };
  for (const [field, valid] of Object.entries(checks)) {
    if (valid) continue;
    const cause = version > 1 ? "is from a newer release" : `has no valid "${field}"`;
    throw new TokensError("invalid_state", `The meter's state ${cause}.`);
  }
  return copy({ ratio, overhead, reports, doubted });
}

/** An agent loop stores and restores a meter at every step, where `structuredClone` is too slow. */
function copy({ ratio, overhead, reports, doubted }: Calibration): Calibration {
  const each = ({ counted, reported }: MeterReport): MeterReport => ({ counted, reported });
  return { ratio, overhead, reports: reports.map(each), doubted: doubted.map(each) };
}
