import { untilAborted } from "../abort.js";
import { ContextTooSmallError } from "../errors.js";
import { createLimits, type Limits } from "../limits/limits.js";
import { sum } from "../numbers.js";
import { settingsOf, SUMMARY_INPUT_RATIO, type CompactOptions, type Settings } from "../options.js";
import { createRecallIndex } from "../recall/recall-index.js";
import { remembering } from "../size/remembering.js";
import { scaleOf } from "../size/scale.js";
import type { Entry } from "../view/entry.js";
import { readHistory, type History } from "../view/history.js";
import type { View } from "../view/view.js";
import { createFingerprinter } from "./fingerprint.js";
import { checkOwnOptions, OWN_KINDS, type CompactorOptions, type StepOptions } from "./options.js";
import { readState, type CompactorState, type SavedSummary } from "./state.js";
import { takeStep, type Prepared } from "./step.js";
import { createSummaries } from "./summaries.js";

/** Counts are remembered for this many requests, so that texts that have gone are let go of. */
const REQUESTS_TO_REMEMBER = 64;

/** Serves one conversation whose full history the caller keeps. */
export interface Compactor<Wire = unknown> {
  /** The messages to send for `history`. Between compactions, each result extends the last. */
  prepare: <M extends Wire>(
    history: readonly M[],
    step?: StepOptions<Wire>,
  ) => Promise<Prepared<M>>;
  /** All input tokens, cached ones included, that the provider reported for the last request. */
  reportUsage: (inputTokens: number | null | undefined) => void;
  /**
   * The provider refused the last request as too long, so the next will be smaller. Returns whether
   * to try again, which is false once several smaller ones were refused too.
   */
  reportOverflow: (stated?: {
    limit?: number | undefined;
    requested?: number | undefined;
  }) => boolean;
  /** Takes the `ahead` of another compactor's result, or its value. One for other messages is unused. */
  addSummary: (summary: SavedSummary | undefined | PromiseLike<SavedSummary | undefined>) => void;
  state: () => CompactorState;
  /** A state with only what was learned of the model, to begin another conversation with. */
  learned: () => CompactorState;
}

const copy = (state: CompactorState): CompactorState =>
  JSON.parse(JSON.stringify(state)) as CompactorState;

/** Media and reasoning are left out: we can only guess at their cost, and some servers drop them. */
function textTokens({ fixed, recap, groups }: View, { count }: Settings): number {
  const partTokens = (part: Entry["parts"][number]): number => {
    if (part?.type === "text") return count(part.text);
    return part && "output" in part ? count(part.output) : 0;
  };
  const texts = sum(groups, (group) => sum(group, ({ parts }) => sum(parts, partTokens)));
  return fixed.system + (recap?.entry.tokens ?? 0) + texts;
}

export function createCompactor<Wire = unknown>(options: CompactorOptions<Wire>): Compactor<Wire> {
  settingsOf(options as CompactOptions);
  checkOwnOptions(options);
  const state = readState(options.state);
  // A damaged meter is refused here, and not at some later request.
  createLimits({}, state.limits);
  const summaries = createSummaries(state);
  const fingerprinter = createFingerprinter();
  const index = options.autoRecall ? createRecallIndex() : undefined;
  const counter = scaleOf(options).count;
  let [count, requests] = [remembering(counter), 0];
  let queue: Promise<unknown> = Promise.resolve();

  function limitsFor({ maxTokens, contextWindow, maxOutputTokens }: StepOptions): Limits {
    // A caller who changes the limit has most likely changed the model or the server.
    const known = state.maxTokens === maxTokens ? state.limits : { meter: state.limits?.meter };
    return createLimits({ maxTokens, contextWindow, maxOutputTokens, isReplyFixed: true }, known);
  }

  /** Keeps what `lesson` teaches of the model, given the bounds of one request. */
  function learn<T>(bounds: StepOptions, lesson: (limits: Limits) => T): T {
    const limits = limitsFor(bounds);
    const result = lesson(limits);
    [state.limits, state.maxTokens] = [limits.state(), bounds.maxTokens];
    return result;
  }

  function reportUsage(reported: number | null | undefined): void {
    const { pending } = state;
    if (!pending) return;
    state.pending = undefined;
    const warning = learn(pending, (limits) =>
      limits.reportUsage({ counted: pending.tokens, text: pending.text, reported }),
    );
    state.warning = warning ?? state.warning;
  }

  async function prepare<M>(
    given: readonly unknown[],
    history: History,
    asked: Settings,
    own: Pick<CompactorOptions, "contextWindow" | "maxOutputTokens" | "onState">,
  ): Promise<Prepared<M>> {
    // A request of which nothing was reported is taken to have been answered.
    reportUsage(undefined);
    const { contextWindow, maxOutputTokens, onState } = own;
    const bounds = { maxTokens: asked.maxTokens, contextWindow, maxOutputTokens };
    const limits = limitsFor(bounds);
    const { budget } = limits.room();
    const settings: Settings = {
      ...asked,
      maxTokens: budget,
      // A summariser of no stated window is taken to be the same model, so it shares what was learned.
      summarizerWindow: options.summarizerWindow ?? budget,
      maxSummaryInputTokens: options.maxSummaryInputTokens ?? SUMMARY_INPUT_RATIO * budget,
    };
    try {
      const taken = await takeStep<M>({
        given,
        history,
        fingerprint: fingerprinter(history),
        settings,
        state,
        summaries,
        summarizeAhead: !!options.summarizeAhead,
        index,
        save: () => onState?.(copy(state)),
        dropGuess: () => learn(bounds, (known) => known.dropGuess()),
      });
      if (!taken) return prepare(given, history, asked, own);
      const { result, sent } = taken;
      const { receipt } = result;
      if (state.warning) receipt.warnings.push(state.warning);
      state.warning = undefined;
      state.pending = { tokens: receipt.tokensAfter, text: textTokens(sent, settings), ...bounds };
      if (receipt.compacted) requests = REQUESTS_TO_REMEMBER;
      return { ...result, receipt: limits.correct(receipt) };
    } catch (error) {
      if (!ContextTooSmallError.isInstance(error)) throw error;

      if (!learn(bounds, (known) => known.forget())) throw limits.correct(error);
      return prepare(given, history, asked, own);
    }
  }

  return {
    async prepare<M>(messages: readonly M[], overrides: StepOptions<Wire> = {}) {
      const stated = Object.entries(overrides).filter(([, value]) => value !== undefined);
      const all = { ...options, ...Object.fromEntries(stated) };
      checkOwnOptions(all);
      if (++requests > REQUESTS_TO_REMEMBER) [count, requests] = [remembering(counter), 0];
      const settings = { ...settingsOf(all as CompactOptions, OWN_KINDS), count };
      const history = readHistory(messages, settings);
      const given = [...messages];
      // One at a time, so that a call made while a summary is being written does not pay for it again.
      const result = queue.then(() => prepare<M>(given, history, settings, all));
      queue = result.catch(() => {});
      return untilAborted(result, settings.signal);
    },
    reportUsage,
    reportOverflow({ limit, requested } = {}) {
      const { pending } = state;
      if (!pending) return false;
      state.pending = undefined;
      return learn(pending, (limits) =>
        limits.reportOverflow({ counted: pending.tokens, limit, requested }),
      );
    },
    addSummary: summaries.add,
    state: () => copy(state),
    learned() {
      const { meter, window, guess } = state.limits ?? {};
      return copy({ version: 2, limits: { meter, window, guess }, maxTokens: state.maxTokens });
    },
  };
}
