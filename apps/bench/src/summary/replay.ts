import { createCompactor } from "@windrow/compaction";
import { openaiChat } from "@windrow/messages";
import { countTokens } from "@windrow/tokens/o200k";
import { createCounter, type ChatMessage } from "../compaction/chat.js";
import { verdictOn } from "../compaction/judge.js";
import { createPromptCache } from "../compaction/prompt-cache.js";
import type { Transcript } from "../compaction/transcripts.js";
import { createSlowModel } from "./slow-model.js";

/** Multiples of the price of plain input. */
const PRICES = { write: 1.25, read: 0.1 };
const SUMMARY_STEPS = 2;

export interface Setting {
  /** Who writes the summary: a second model, or the loop's own at the end of its cached request. */
  summarizer?: "apart" | "in context";
  ahead?: boolean;
}

export interface Tally {
  requests: number;
  /** Too long or invalid, the summariser's among them. */
  unusable: number;
  compactions: number;
  /** Compactions whose recap got a new summary, and those that waited for the summariser. */
  summarized: number;
  waited: number;
  /** Compactions whose receipt says that the summary does not yet cover all that left. */
  behind: number;
  calls: number;
  /** In tokens of plain input. */
  cost: number;
  outputTokens: number;
}

export const emptyTally = (): Tally => ({
  requests: 0,
  unusable: 0,
  compactions: 0,
  summarized: 0,
  waited: 0,
  behind: 0,
  calls: 0,
  cost: 0,
  outputTokens: 0,
});

/** Asks for a request wherever the agent made one, and adds what happens to `tally`. */
export async function replay(
  { system, turns }: Transcript,
  limit: number,
  { summarizer, ahead }: Setting,
  tally: Tally,
): Promise<void> {
  const bill = createPromptCache();
  const model = createSlowModel(SUMMARY_STEPS);

  function send(request: ChatMessage[]): void {
    const { read, written, plain } = bill(request);
    tally.cost += read * PRICES.read + written * PRICES.write + plain;
    if (verdictOn(request, limit) !== "usable") tally.unusable++;
  }

  async function reply(maxTokens: number): Promise<string> {
    tally.calls++;
    const text = await model.reply(maxTokens);
    tally.outputTokens += countTokens(text);
    return text;
  }

  const compactor = createCompactor({
    format: openaiChat,
    maxTokens: limit,
    count: createCounter().text,
    summarizeAhead: ahead,
    summarize:
      summarizer &&
      ((prompt, { maxTokens }) => {
        tally.cost += countTokens(prompt);
        return reply(maxTokens);
      }),
    summarizeInContext:
      summarizer === "in context"
        ? (messages, { maxTokens }) => {
            send(messages as ChatMessage[]);
            return reply(maxTokens);
          }
        : undefined,
  });

  let summary = "";
  for (let end = 1; end <= turns.length; end++) {
    const repliesNext = turns[end]?.role === "assistant" && turns[end - 1]?.role !== "assistant";
    if (!repliesNext && end < turns.length) continue;
    const preparing = compactor.prepare([...system, ...turns.slice(0, end)]);
    const waited = await model.stepsUntil(preparing);
    const { messages, receipt, recap } = await preparing;
    send(messages);
    const newest = /Summary \d+\. The agent looked/.exec(recap ?? "")?.[0] ?? "";
    tally.requests++;
    if (receipt.compacted) tally.compactions++;
    if (newest !== summary && newest !== "") tally.summarized++;
    if (waited > 0) tally.waited++;
    if (receipt.summary.behind) tally.behind++;
    summary = newest;
    await model.step();
  }
  // A summary that is still under way has been paid for, and holds a timer.
  for (let left = 8 * SUMMARY_STEPS; left > 0; left--) await model.step();
}
