import type { Message } from "@windrow/messages";
import { estimateTokens, type Counter } from "@windrow/tokens";
import * as z from "zod/mini";
import { callback, positiveInteger, string } from "../checks.js";
import { COMPACT_SENTINEL, OUTPUT_TOKEN_CAP } from "../constants.js";
import { checked } from "../errors.js";
import { mapReduce } from "./map-reduce.js";
import { promptFor } from "./prompt.js";
import { renderClipped } from "./render.js";
import { summaryIn } from "./reply.js";
import { computeBudget, split } from "./split.js";
import type { Progress, Summarize } from "./summarize.js";

export interface CompactTranscriptOptions {
  transcript: readonly Message[];
  /** What the summariser can take in one prompt. */
  usableTokens: number;
  summarize: Summarize;
  /** The count that `estimateTokens` corrects. Default: a quarter of the length. */
  base?: Counter | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

const part = z.discriminatedUnion(
  "type",
  [
    z.object({ type: z.literal("text"), text: string }),
    z.object({ type: z.literal("tool"), name: string, input: string, output: string }),
    z.object({ type: z.literal("tool-call"), name: string, input: string }),
    z.object({ type: z.literal("tool-result"), name: z.optional(string), output: string }),
    z.object({ type: z.enum(["reasoning", "media", "approval", "opaque"]) }),
  ],
  "is not a known type of part",
);

const message = z.object({
  role: z.enum(["system", "user", "assistant", "tool"], "must be system, user, assistant or tool"),
  parts: z.array(part, "must be an array"),
});

const schema = z.object({
  transcript: z.array(message, "must be an array"),
  usableTokens: positiveInteger,
  summarize: callback,
  base: z.optional(callback),
  onProgress: z.optional(callback),
});

/** One summary of a whole transcript, or `COMPACT_SENTINEL` if any summariser call fails. */
export async function compactTranscript(options: CompactTranscriptOptions): Promise<string> {
  checked(schema, options, "options");
  const { transcript, usableTokens, summarize, base, signal, onProgress } = options;
  const budget = computeBudget(usableTokens);
  const count: Counter = (text) => estimateTokens(text, base);
  try {
    const chunks = split(transcript, budget, count).map((chunk) => chunk.map(renderClipped));
    return await mapReduce(chunks, {
      async ask(task, pieces, signal) {
        const prompt = promptFor(task, pieces.join("\n"), OUTPUT_TOKEN_CAP);
        return summaryIn(await summarize(prompt, { signal, maxTokens: OUTPUT_TOKEN_CAP }));
      },
      count,
      mergeAbove: budget,
      cap: OUTPUT_TOKEN_CAP,
      signal,
      onProgress,
    });
  } catch {
    signal?.throwIfAborted();
    return COMPACT_SENTINEL;
  }
}

/** Whether a model call that ended for `reason` should be followed by a compaction. */
export function shouldCompact({ reason }: { reason?: string | null | undefined }): boolean {
  return reason === COMPACT_SENTINEL || reason === "context_overflow";
}
