import { sum, type ChatMessage } from "./chat.js";
import type { Contender } from "./contenders/contender.js";
import { factsIn, type Fact } from "./facts.js";
import { verdictOn } from "./judge.js";
import { createPromptCache, type Bill } from "./prompt-cache.js";
import { begin, unlessRefused } from "./run.js";
import type { Transcript } from "./transcripts.js";

/** Multiples of the price of plain input. */
export interface Prices {
  write: number;
  read: number;
}

export interface Replay {
  transcript: Transcript;
  requests: number;
  unusable: number;
  bills: Bill[];
  prompts: number[];
  /** In the last request, if that is usable. */
  kept: Fact[];
}

/** Asks for a request wherever the agent made one, and once more after the last turn. */
export async function replay(
  contender: Contender,
  transcript: Transcript,
  limit: number,
): Promise<Replay> {
  const { turns, facts } = transcript;
  const { prepare, summarizer } = begin(contender, transcript, limit);
  const bill = createPromptCache();
  const bills: Bill[] = [];
  let [requests, unusable] = [0, 0];
  let last: ChatMessage[] = [];

  for (let end = 1; end <= turns.length; end++) {
    const repliesNext = turns[end]?.role === "assistant" && turns[end - 1]?.role !== "assistant";
    if (!repliesNext && end < turns.length) continue;
    const request = await unlessRefused(prepare(turns.slice(0, end)));
    const isUsable = verdictOn(request, limit) === "usable";
    requests++;
    if (!isUsable) unusable++;
    if (request) bills.push(bill(request));
    last = request && isUsable ? request : [];
  }
  const { prompts } = summarizer;
  return { transcript, requests, unusable, bills, prompts, kept: factsIn(last, facts) };
}

/** In tokens of plain input. The summariser's prompts are each new, so they are billed as plain. */
export function costOf({ bills, prompts }: Replay, prices: Prices): number {
  const each = ({ read, written, plain }: Bill): number =>
    read * prices.read + written * prices.write + plain;
  return sum(bills, each) + sum(prompts, (tokens) => tokens);
}
