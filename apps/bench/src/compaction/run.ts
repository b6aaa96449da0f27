import { ContextTooSmallError } from "@windrow/compaction";
import { createCounter, type ChatMessage } from "./chat.js";
import type { Contender, Prepare } from "./contenders/contender.js";
import { factsIn, type Fact } from "./facts.js";
import { tokensIn, verdictOn, type Verdict } from "./judge.js";
import { cpuMs, createSummarizer, type Summarizer } from "./summarizer.js";
import type { Transcript } from "./transcripts.js";

/** One contender's one attempt at a whole transcript. */
export interface Run {
  transcript: Transcript;
  verdict: Verdict;
  /** Empty unless the result is usable: the provider would reject it, or it says nothing. */
  kept: Fact[];
  tokens: number;
  prompts: number[];
  cpuMs: number;
}

/** Whether `transcript` needs compacting at `limit`, and whether anyone could do it. */
export function standingAt(transcript: Transcript, limit: number): "fits" | "impossible" | "run" {
  if (transcript.tokens <= limit) return "fits";
  return tokensIn(transcript.system) >= limit ? "impossible" : "run";
}

export function begin(
  contender: Contender,
  { system, facts }: Transcript,
  limit: number,
): { prepare: Prepare; summarizer: Summarizer } {
  const summarizer = createSummarizer(facts, limit);
  const prepare = contender({ limit, system, count: createCounter(), summarizer });
  return { prepare, summarizer };
}

/** Only Windrow refuses by design. Any other error is a fault in this benchmark, and stops it. */
export async function unlessRefused(
  request: Promise<ChatMessage[]>,
): Promise<ChatMessage[] | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof ContextTooSmallError) return undefined;
    throw error;
  }
}

export async function run(
  contender: Contender,
  transcript: Transcript,
  limit: number,
): Promise<Run> {
  const start = cpuMs();
  const { prepare, summarizer } = begin(contender, transcript, limit);
  const request = await unlessRefused(prepare(transcript.turns));
  const spent = cpuMs() - start - summarizer.cpuMs();

  const verdict = verdictOn(request, limit);
  const usable = request && verdict === "usable" ? request : undefined;
  return {
    transcript,
    verdict,
    kept: usable ? factsIn(usable, transcript.facts) : [],
    tokens: usable ? tokensIn(usable) : 0,
    prompts: summarizer.prompts,
    cpuMs: spent,
  };
}
