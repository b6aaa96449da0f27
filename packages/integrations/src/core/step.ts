import { createCompactor, type SavedSummary } from "@windrow/compaction";
import { DROP_STALE_THINKING } from "@windrow/messages";
import { classifyError, isStaleThinkingError } from "@windrow/model-adapters";
import { openCompactor, type RequestFacts } from "./compactor.js";
import type { SharedOptions } from "./options.js";
import type { Edit, Place } from "./places.js";
import { report } from "./report.js";
import { chooseSummarizers, type Summarizers } from "./summarizers.js";
import { thinkingRules, type Outgoing } from "./thinking.js";

/** What the framework knows of one request. */
export interface ModelCall<M, Model> extends RequestFacts<M> {
  history: readonly M[];
  /** The caller's Anthropic `thinking` setting, where the framework shows it and can add to it. */
  thinking?: unknown;
  summarizers: Summarizers<M, Model>;
  /** The usage of the request before this one, where the framework gives it only now. */
  lastInputTokens?: number | undefined;
  /** The integration's own warnings, for the first receipt. */
  warnings?: readonly string[];
}

/** One call of the model in one conversation. */
export interface Step<M> {
  /** For a hook that does not see the call. It saves, since the next step reports this one's usage. */
  prepare: () => Promise<Outgoing<M>>;
  /**
   * Prepares and calls, and again with less while the provider says that it is too long. `failureIn`
   * gives the error that a result holds in place of any output.
   */
  send: <Result>(
    call: (request: Outgoing<M>) => PromiseLike<Result>,
    failureIn?: (result: Result) => unknown,
  ) => Promise<Result>;
  /** Learns from the provider's count of the request, and saves. */
  finish: (inputTokens: number | undefined) => Promise<void>;
}

function countReach<M>(history: readonly M[], sent: readonly M[]): number {
  const shift = history.length - sent.length;
  return history.findLastIndex((message, index) => message !== sent[index - shift]) + 1;
}

export function startStep<M, Model>(
  options: SharedOptions<M, Model>,
  place: Place,
  {
    history,
    thinking,
    summarizers,
    lastInputTokens,
    warnings: own = [],
    ...request
  }: ModelCall<M, Model>,
): Step<M> {
  const { canPatch, fit } = thinkingRules(request.format, request.modelId, thinking);
  const edit: Edit = { reach: 0, isNew: false };
  const { compactor, warnings: unsaid } = openCompactor(options, request, {
    ...chooseSummarizers(options.summarize, summarizers, { fit, replyLimit: request.replyLimit }),
    canPatch,
    state: place.state,
    // A request that is cut off during a long summary must not pay for the same calls again.
    onState: (state) => place.save(state, edit),
  });
  unsaid.push(...own);
  compactor.addSummary(place.ahead);
  if (lastInputTokens) compactor.reportUsage(lastInputTokens);

  const save = async (): Promise<void> => void (await place.save(compactor.state(), edit));

  /** Other requests have saved since, so the summary joins the newest state and not this one's. */
  async function store(summary: SavedSummary | undefined): Promise<void> {
    if (!summary || !place.reload) return;
    const newest = createCompactor({ maxTokens: options.maxTokens, state: await place.reload() });
    newest.addSummary(summary);
    await place.save(newest.state(), edit);
  }

  async function prepare({ alwaysSave = false } = {}): Promise<Outgoing<M>> {
    const prepared = await compactor.prepare(history);
    const { receipt, ahead } = prepared;
    const { compacted, recalledTokens, repairs, warnings } = receipt;
    warnings.push(...unsaid.splice(0));
    edit.reach = countReach(history, prepared.messages);
    edit.isNew ||= compacted;
    edit.lastFoldedIndex = receipt.lastFoldedIndex;
    if (ahead) place.keepAhead(ahead);
    // Saved before the call, so that a call that fails does not cost the summary.
    const isChanged = compacted || ahead || recalledTokens || repairs.length + warnings.length > 0;
    if (isChanged || alwaysSave) await save();
    // A summary that cannot be stored is written again when it is needed.
    const stored = ahead?.then(store).catch(() => {});
    if (stored) options.waitUntil?.(stored);
    report(options, receipt, place.key);
    return fit(prepared);
  }

  async function shouldRetry(failure: unknown): Promise<boolean> {
    const cause = classifyError(failure);
    if (cause.kind !== "context_overflow") return false;
    const retry = compactor.reportOverflow(cause);
    await save();
    return retry;
  }

  /** A lost state, or the caller's own edit, can leave thinking that we do not know to be stale. */
  async function attempt<Result>(
    call: (request: Outgoing<M>) => PromiseLike<Result>,
    outgoing: Outgoing<M>,
  ): Promise<Result> {
    try {
      return await call(outgoing);
    } catch (error) {
      if (!isStaleThinkingError(error)) throw error;
      return call(fit({ ...outgoing, requestPatch: DROP_STALE_THINKING }));
    }
  }

  return {
    prepare: () => prepare({ alwaysSave: true }),
    async send(call, failureIn) {
      for (;;) {
        const outgoing = await prepare();
        let result;
        try {
          result = await attempt(call, outgoing);
        } catch (error) {
          if (await shouldRetry(error)) continue;
          throw error;
        }
        const failure = failureIn?.(result);
        if (!failure || !(await shouldRetry(failure))) return result;
      }
    },
    async finish(inputTokens) {
      compactor.reportUsage(inputTokens);
      await save();
    },
  };
}
