import type { CompactOptions, Progress } from "@windrow/compaction";
import { UsageError } from "./errors.js";
import { colorsFor } from "./terminal.js";

export interface ModelFlags {
  model?: string;
  baseUrl?: string;
  contextWindow?: number;
}

export type SummaryOptions = Pick<
  CompactOptions,
  "summarize" | "summarizerWindow" | "summaryTimeoutMs" | "onProgress"
>;

/** Nobody's turn is waiting on a command, and a local model can be slow. */
const TIMEOUT_MS = 15 * 60_000;
const BAR_WIDTH = 30;

export function progressBar({ done, total }: Progress): string {
  const filled = Math.round((BAR_WIDTH * done) / total);
  return `Summarising  ${"█".repeat(filled)}${"·".repeat(BAR_WIDTH - filled)}  ${done} of ${total}`;
}

function showProgress(progress: Progress): void {
  process.stderr.write(`\r\u001b[K${colorsFor(process.stderr).dim(progressBar(progress))}`);
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write("\r\u001b[K");
}

/** What `compact` needs to get a summary from the model that the flags name, if they name one. */
export async function summaryOptions(flags: ModelFlags): Promise<SummaryOptions> {
  const { baseUrl, contextWindow } = flags;
  if (flags.model === undefined) {
    if (baseUrl || contextWindow)
      throw new UsageError("--base-url and --context-window need --model");
    return {};
  }
  const { modelFromId, ModelConfigError, toSummarizer } = await import("@windrow/model-adapters");
  try {
    const model = modelFromId(flags.model, { baseUrl, contextWindow, env: process.env });
    return {
      summarize: toSummarizer(model),
      // Chunks are counted in o200k, and Claude may need half as many tokens again for them.
      summarizerWindow: Math.floor(model.contextWindow / (model.family === "anthropic" ? 1.5 : 1)),
      summaryTimeoutMs: TIMEOUT_MS,
      onProgress: process.stderr.isTTY ? showProgress : undefined,
    };
  } catch (cause) {
    if (!(cause instanceof ModelConfigError)) throw cause;
    throw new UsageError(cause.message.replace("contextWindow", "--context-window"), { cause });
  }
}
