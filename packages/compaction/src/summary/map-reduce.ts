import type { Counter } from "@windrow/tokens";
import { untilAborted } from "../abort.js";
import { CONCURRENCY, REDUCE_DEPTH } from "../constants.js";
import { sum } from "../numbers.js";
import type { Task } from "./prompt.js";
import { escapeTags } from "./render.js";
import { shareCap } from "./share-cap.js";
import type { Progress } from "./summarize.js";

export interface MapReduce {
  /** One summary of `pieces`, whose tags are escaped. */
  ask: (task: Task, pieces: string[], signal: AbortSignal) => Promise<string>;
  count: Counter;
  /** Summaries are merged while together they exceed this. */
  mergeAbove: number;
  /** How many summaries one call merges. Default: 2. */
  mergeAtOnce?: number;
  /** The longest result. */
  cap: number;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** One summary of all `chunks`. Rejects with the first failure, after which no call is started. */
export async function mapReduce(chunks: string[][], job: MapReduce): Promise<string> {
  const { count, cap, mergeAtOnce = 2 } = job;
  const failure = new AbortController();
  const signal = job.signal ? AbortSignal.any([job.signal, failure.signal]) : failure.signal;
  const progress = { done: 0, total: 0 };

  async function summarizeEach(task: Task, batches: string[][]): Promise<string[]> {
    progress.total += batches.length;
    job.onProgress?.({ ...progress });
    const summaries: string[] = [];
    const queue = batches.entries();
    async function work(): Promise<void> {
      try {
        for (const [index, pieces] of queue) {
          signal.throwIfAborted();
          summaries[index] = await job.ask(task, pieces, signal);
          signal.throwIfAborted();
          progress.done++;
          job.onProgress?.({ ...progress });
        }
      } catch (error) {
        failure.abort(error);
      }
    }
    await untilAborted(Promise.all(Array.from({ length: CONCURRENCY }, work)), signal);
    signal.throwIfAborted();
    return summaries;
  }

  let summaries = await summarizeEach("chunk", chunks);
  for (let level = 0; level < REDUCE_DEPTH && sum(summaries, count) > job.mergeAbove; level++) {
    // The odd one out waits for the next level, unless it is the only one and so too long itself.
    const hasOdd = summaries.length > 1 && summaries.length % mergeAtOnce === 1;
    const waiting = hasOdd ? summaries.splice(-1) : [];
    const quoted = summaries.map((summary) => `<summary>${escapeTags(summary)}</summary>`);
    const batches = quoted.flatMap((_, index) =>
      index % mergeAtOnce ? [] : [quoted.slice(index, index + mergeAtOnce)],
    );
    summaries = [...(await summarizeEach("merge", batches)), ...waiting];
  }
  return shareCap(summaries, cap, count);
}
