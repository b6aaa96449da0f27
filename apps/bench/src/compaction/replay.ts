import { ContextTooSmallError } from "@windrow/compaction";
import { createCounter, sum, type ChatMessage } from "./chat.js";
import type { Contender } from "./contenders/contender.js";
import { createSummarizer } from "./contenders/summarizer.js";
import type { Hindsight, Served } from "./hindsight.js";
import { tokensIn, tokensInMessage, verdictOn } from "./judge.js";
import { createPromptCache } from "./prompt-cache.js";
import type { Transcript } from "./transcripts.js";

/** Multiples of the price of plain input. */
const PRICE = { cacheWrite: 1.25, cacheRead: 0.1 };

export interface Outcome extends Served {
  /** The request was refused, empty, invalid or over the limit, and so served nothing. */
  isFault: boolean;
  tokens: number;
  /** In tokens of plain input, with what a summariser was sent. */
  cost: number;
}

/** The turns before which the agent made a request, with the size of the full history at each. */
function listReplies({ system, turns }: Transcript): { reply: number; tokens: number }[] {
  let tokens = tokensIn(system);
  return turns.flatMap((turn, reply) => {
    const before = tokens;
    tokens += tokensInMessage(turn);
    return turn.role === "assistant" && reply > 0 ? [{ reply, tokens: before }] : [];
  });
}

export function canReplay(transcript: Transcript, limit: number): boolean {
  return (
    tokensIn(transcript.system) <= limit / 2 &&
    listReplies(transcript).some(({ tokens }) => tokens > limit)
  );
}

/** Only Windrow refuses by design. Any other error is a fault in this benchmark, and stops it. */
function unlessRefused(error: unknown): undefined {
  if (error instanceof ContextTooSmallError) return undefined;
  throw error;
}

/** Asks for a request before each reply. Only those whose full history is over the limit count. */
export async function replay(
  contender: Contender,
  transcript: Transcript,
  hindsight: Hindsight,
  limit: number,
): Promise<Outcome[]> {
  const { system, turns } = transcript;
  const summarizer = createSummarizer(limit);
  const prepare = contender({ limit, system, count: createCounter(), summarizer });
  const bill = createPromptCache();
  const outcomes: Outcome[] = [];

  for (const { reply, tokens } of listReplies(transcript)) {
    const request: ChatMessage[] | undefined = await prepare(turns.slice(0, reply)).catch(
      unlessRefused,
    );
    const { read, written, plain } = bill(request ?? []);
    const summarized = sum(summarizer.prompts.splice(0), (size) => size);
    if (tokens <= limit) continue;
    const usable = verdictOn(request, limit) === "usable" ? request : undefined;
    outcomes.push({
      ...hindsight(usable ?? [], reply),
      isFault: !usable,
      tokens: read + written + plain,
      cost: read * PRICE.cacheRead + written * PRICE.cacheWrite + plain + summarized,
    });
  }
  return outcomes;
}
