import { createMeter, type Meter } from "@windrow/tokens";
import { untilAborted } from "../abort.js";
import { account } from "../account.js";
import { resultOf, settle, type CompactResult } from "../compact.js";
import { ContextTooSmallError } from "../errors.js";
import { settingsOf, type CompactOptions, type Settings } from "../options.js";
import type { Receipt } from "../receipt.js";
import { mayHoldStaleReasoning } from "../view/stale-reasoning.js";
import { readHistory, type History } from "../view/history.js";
import { messagesOf, viewOf } from "../view/view.js";
import { applyPlan, planOf } from "./plan.js";
import { readState, type CompactorState } from "./state.js";

/** After an overflow, the next request is at most this share of the one that was refused. */
const AFTER_OVERFLOW = 0.85;

export interface CompactorOptions<Wire = unknown> extends Omit<
  CompactOptions<Wire, Wire>,
  "trustRecap" | "force"
> {
  /** What `state()` gave for this conversation. */
  state?: CompactorState | null | undefined;
}

/** What may differ from one request to the next. */
export type StepOptions = Partial<
  Pick<CompactOptions, "maxTokens" | "system" | "tools" | "summarize" | "force" | "signal">
>;

/** Serves one conversation whose full history the caller keeps. */
export interface Compactor<Wire = unknown> {
  /** The messages to send for `history`. Between compactions, each result extends the last. */
  prepare: <M extends Wire>(history: readonly M[], step?: StepOptions) => Promise<CompactResult<M>>;
  /** All input tokens, cached ones included, that the provider reported for the last request. */
  reportUsage: (inputTokens: number | null | undefined) => void;
  /** The provider refused the last request as too long, so the next will be smaller. */
  reportOverflow: (stated?: { limit?: number | undefined; requested?: number | undefined }) => void;
  state: () => CompactorState;
}

export function createCompactor<Wire = unknown>(options: CompactorOptions<Wire>): Compactor<Wire> {
  const defaults = settingsOf(options as CompactOptions);
  const state = readState(options.state);
  const meter = createMeter(defaults.count, { state: state.meter });
  let queue: Promise<unknown> = Promise.resolve();

  async function step<M>(history: History, asked: Settings): Promise<CompactResult<M>> {
    const ceiling = state.ceiling?.maxTokens === asked.maxTokens ? state.ceiling.tokens : Infinity;
    const limit = Math.min(meter.budget(asked.maxTokens), ceiling);
    // A summariser of no stated window is taken to be the same model, so it shares what was learned.
    const summarizerWindow = options.summarizerWindow ?? limit;
    const settings = { ...asked, maxTokens: limit, summarizerWindow };
    const restored = state.plan && applyPlan(state.plan, history, settings);
    const plan = restored && state.plan;
    const before = restored ?? viewOf(history, history.turns.keys(), settings);
    const newRepair = history.repairs.length > (plan?.repairs ?? 0);
    const firstRepaired = newRepair ? history.firstRepaired : Infinity;

    const after = await settle(before, firstRepaired, settings).catch((error: unknown) => {
      throw error instanceof ContextTooSmallError ? asReported(error, meter) : error;
    });
    const receipt = {
      ...account(messagesOf(before), before, after, settings),
      repairs: history.repairs,
    };
    if (state.plan && !plan) {
      receipt.warnings = [
        "The history is not the one that the state was made for. Started afresh.",
      ];
    }
    const edited = receipt.compacted || newRepair;
    state.plan = edited
      ? planOf(after.view, history, mayHoldStaleReasoning(after.view, firstRepaired))
      : plan;
    const { maxTokens } = asked;
    state.pending = { tokens: receipt.tokensAfter, maxTokens };
    return resultOf(
      after.view,
      corrected(receipt, maxTokens, meter),
      state.plan?.staleReasoning ?? false,
    );
  }

  return {
    async prepare<M>(messages: readonly M[], overrides: StepOptions = {}) {
      const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
      const settings = settingsOf({ ...(options as CompactOptions), ...Object.fromEntries(given) });
      const history = readHistory(messages, settings);
      // One at a time, so that a call made while a summary is being written does not pay for it again.
      const result = queue.then(() => step<M>(history, settings));
      queue = result.catch(() => {});
      return untilAborted(result, settings.signal);
    },
    reportUsage(reported) {
      if (state.pending && reported) meter.observe({ counted: state.pending.tokens, reported });
      state.pending = undefined;
    },
    reportOverflow({ limit, requested } = {}) {
      if (!state.pending) return;
      const { tokens, maxTokens } = state.pending;
      const share = limit ? Math.min(1, limit / (requested ?? meter.predict(tokens))) : 1;
      state.ceiling = { tokens: Math.floor(tokens * share * AFTER_OVERFLOW), maxTokens };
      state.pending = undefined;
    },
    state: () => JSON.parse(JSON.stringify({ ...state, meter: meter.state() })) as CompactorState,
  };
}

/** Compaction works in the counter's own tokens. The caller is told of the provider's. */
function corrected(receipt: Receipt, maxTokens: number, meter: Meter): Receipt {
  const freed = (tokens: number): number => meter.predict(tokens) - meter.predict(0);
  const stages = Object.entries(receipt.stages).map(([stage, { items, tokens }]) => [
    stage,
    { items, tokens: freed(tokens) },
  ]);
  return {
    ...receipt,
    maxTokens,
    tokensBefore: meter.predict(receipt.tokensBefore),
    tokensAfter: meter.predict(receipt.tokensAfter),
    stages: Object.fromEntries(stages) as Receipt["stages"],
  };
}

function asReported(
  { maxTokens, tokens }: ContextTooSmallError,
  meter: Meter,
): ContextTooSmallError {
  const scaled = (count: number): number => meter.predict(count) - meter.predict(0);
  return new ContextTooSmallError(meter.predict(maxTokens), {
    system: scaled(tokens.system),
    tools: scaled(tokens.tools),
    pins: scaled(tokens.pins),
    newestStep: scaled(tokens.newestStep),
    framing: meter.predict(tokens.framing),
  });
}
