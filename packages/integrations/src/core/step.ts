import { createCompactor, type CompactorOptions, type CompactResult } from "@windrow/compaction";
import { classifyError, familyOf } from "@windrow/model-adapters";
import type { SharedOptions } from "./options.js";
import type { Edit, Place } from "./places.js";

const OVERFLOW_RETRIES = 3;

/** What the framework knows of one request. */
export interface Request<M> extends Pick<
  CompactorOptions<M>,
  "format" | "system" | "tools" | "summarize" | "recallTool" | "signal"
> {
  history: readonly M[];
  modelId: string | undefined;
}

/** One call of the model in one conversation. */
export interface Step<M> {
  prepare: () => Promise<CompactResult<M>>;
  /**
   * Prepares and calls, and again with less while the provider says that it is too long. `failureIn`
   * gives the error that a result holds in place of any output.
   */
  send: <Result>(
    call: (prepared: CompactResult<M>) => PromiseLike<Result>,
    failureIn?: (result: Result) => unknown,
  ) => Promise<Result>;
  /** Learns from the provider's count of the request, and saves. */
  finish: (inputTokens: number | undefined) => Promise<void>;
}

function reachOf<M>(history: readonly M[], sent: readonly M[]): number {
  const shift = history.length - sent.length;
  return history.findLastIndex((message, index) => message !== sent[index - shift]) + 1;
}

export function startStep<M>(
  options: SharedOptions<M, unknown>,
  place: Place,
  { history, modelId, ...request }: Request<M>,
): Step<M> {
  const compactor = createCompactor({
    ...options,
    ...request,
    summarize: request.summarize,
    family: options.family ?? familyOf(modelId ?? ""),
    recallTool: options.recallTool ?? request.recallTool,
    state: place.state,
  });
  const edit: Edit = { reach: 0, isNew: false };

  async function prepare(): Promise<CompactResult<M>> {
    const prepared = await compactor.prepare(history);
    const { compacted, repairs, warnings } = prepared.receipt;
    edit.reach = reachOf(history, prepared.messages);
    edit.isNew ||= compacted;
    // Saved before the call, so that a call that fails does not cost the summary.
    if (compacted || repairs.length + warnings.length > 0) {
      await place.save(compactor.state(), edit);
    }
    options.onReceipt?.(prepared.receipt, { key: place.key });
    return prepared;
  }

  function noteOverflow(failure: unknown): boolean {
    const cause = classifyError(failure);
    if (cause.kind !== "context_overflow") return false;
    compactor.reportOverflow(cause);
    return true;
  }

  return {
    prepare,
    async send(call, failureIn) {
      for (let retry = 0; retry < OVERFLOW_RETRIES; retry++) {
        const prepared = await prepare();
        try {
          const result = await call(prepared);
          const failure = failureIn?.(result);
          if (!failure || !noteOverflow(failure)) return result;
        } catch (error) {
          if (!noteOverflow(error)) throw error;
        }
      }
      return call(await prepare());
    },
    async finish(inputTokens) {
      compactor.reportUsage(inputTokens);
      await place.save(compactor.state(), edit);
    },
  };
}
