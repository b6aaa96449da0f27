import type { Message } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import { untilAborted } from "../abort.js";
import { CONCURRENCY, REDUCE_DEPTH } from "../constants.js";
import { sum } from "../numbers.js";
import { promptFor, type Task } from "./prompt.js";
import { escapeTags, renderClipped } from "./render.js";
import { summaryIn } from "./reply.js";
import { shareCap } from "./share-cap.js";
import { split } from "./split.js";

/** Asks a model. It may throw. `maxTokens` is the length that the prompt asks for. */
export type Summarize = (
  prompt: string,
  options: { signal: AbortSignal; maxTokens: number },
) => Promise<string>;

/** Summariser calls finished and planned. `total` grows when summaries have to be merged. */
export interface Progress {
  done: number;
  total: number;
}

export interface MapReduce {
  summarize: Summarize;
  count: Counter;
  /** Tokens of conversation in one chunk. */
  budget: number;
  /** Summaries are merged while together they exceed this. */
  mergeAbove: number;
  /** The longest result. */
  cap: number;
  /** Makes one prompt's pieces into its body. The default joins them whole. */
  join?: (pieces: string[]) => string;
  instructions?: string | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** One summary of `transcript`. Rejects with the first failure, after which no call is started. */
export async function mapReduce(transcript: readonly Message[], job: MapReduce): Promise<string> {
  const { count, cap, join = (pieces) => pieces.join("\n") } = job;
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
          const prompt = promptFor(task, join(pieces), cap, job.instructions);
          summaries[index] = summaryIn(await job.summarize(prompt, { signal, maxTokens: cap }));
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

  const chunks = split(transcript, job.budget, count).map((chunk) => chunk.map(renderClipped));
  let summaries = await summarizeEach("chunk", chunks);
  for (let level = 0; level < REDUCE_DEPTH && sum(summaries, count) > job.mergeAbove; level++) {
    // The odd one out waits for the next level, unless it is the only one and so too long itself.
    const waiting = summaries.length > 1 && summaries.length % 2 === 1 ? summaries.splice(-1) : [];
    const quoted = summaries.map((summary) => `<summary>${escapeTags(summary)}</summary>`);
    const pairs = quoted.flatMap((_, index) => (index % 2 ? [] : [quoted.slice(index, index + 2)]));
    summaries = [...(await summarizeEach("merge", pairs)), ...waiting];
  }
  return shareCap(summaries, cap, count);
}
