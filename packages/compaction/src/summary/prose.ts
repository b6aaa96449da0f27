import type { Message } from "@windrow/messages";
import { BUDGET_RATIO } from "../constants.js";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import type { SummaryReceipt } from "../receipt.js";
import type { CachedRequest, Sources } from "./cached-request.js";
import { startCalls, type Calls } from "./calls.js";
import { mapReduce } from "./map-reduce.js";
import { inContextPrompt, recapPrompt } from "./prompt.js";
import { pack, recordPieces } from "./record.js";
import { escapeTags } from "./render.js";
import { cutTo, shareCap } from "./share-cap.js";
import type { Summarize } from "./summarize.js";

/** Below this many tokens, a summary or a prompt's body is not worth a call. */
const LEAST_TOKENS = 32;
/** Left in each prompt for the framing of the request that carries it. */
const REQUEST_FRAMING = 16;

export interface Prose {
  summary?: string;
  receipt: SummaryReceipt;
  /** Whether the model read all of the cached request too. */
  isInContext?: boolean;
}

export interface Savings {
  /** A request to extend, and what the summary is then made from. */
  inContext?: (Sources & { request: CachedRequest }) | undefined;
  /** Keeps the answers to a long summary's calls, so that an interrupted one is not begun again. */
  reuse?: ((body: string, ask: () => Promise<string>) => Promise<string>) | undefined;
}

interface Job extends Savings {
  summarize: Summarize;
  calls: Calls;
  settings: Settings;
}

const quoted = (summary: string | undefined): string[] =>
  summary ? [`<summary of="earlier turns">${escapeTags(summary)}</summary>`] : [];

/** Summarises `pieces` in prompts of their own, as many as the summariser's window needs. */
function summarizeApart(pieces: string[], room: number, job: Job): Promise<string> {
  const { count, summarizerWindow: window, summaryInstructions: instructions } = job.settings;
  const cap = Math.min(room, Math.floor(window / 4));
  const overhead = count(recapPrompt("merge", "", cap, instructions)) + REQUEST_FRAMING;
  const budget = window - cap - overhead;
  if (budget < LEAST_TOKENS) throw new Error(`a window of ${window} tokens is too small`);
  // A text that fits takes one call. A longer one leaves more margin, since each call can overflow.
  const isShort = sum(pieces, (piece) => count(piece) + 2) <= budget * 0.9;
  const chunkSize = isShort ? budget : Math.min(budget, Math.floor(window * BUDGET_RATIO));
  const chunks = pack(pieces, chunkSize, count);
  return mapReduce(chunks, {
    ask(task, batch, signal) {
      const body = shareCap(batch, chunkSize, count);
      const prompt = recapPrompt(task, body, cap, instructions);
      const ask = (): Promise<string> =>
        job.calls.make({ prompt, maxTokens: cap, signal }, (call) => job.summarize(prompt, call));
      return job.reuse && chunks.length > 1 ? job.reuse(body, ask) : ask();
    },
    count,
    mergeAbove: cap,
    mergeAtOnce: Math.max(2, Math.floor(chunkSize / cap)),
    cap,
    signal: job.calls.signal,
    onProgress: job.settings.onProgress,
  });
}

/** Asks at the end of the cached request. Gives `undefined` where that would save little. */
async function summarizeInContext(cap: number, job: Job): Promise<string | undefined> {
  const { count, summarizeInContext: send, summaryInstructions, onProgress } = job.settings;
  const { maxSummaryInputTokens: most } = job.settings;
  if (!job.inContext || !send) return undefined;
  const { request, previous, messages } = job.inContext;
  if (request.tokens + request.spare > most) return undefined;
  const unseen = messages.filter((message) => !request.shows(message));
  const pieces = [
    ...(request.holds(previous ?? "") ? [] : quoted(previous)),
    ...recordPieces(unseen, most - request.tokens, count),
  ];
  const size = sum(pieces, (piece) => count(piece) + 1);
  let body = pieces.join("\n");
  if (size > request.spare) {
    const room = Math.min(cap, Math.floor(request.spare * 0.8) - LEAST_TOKENS);
    if (size > request.tokens / 2 || room < cap / 4) return undefined;
    body = `<summary>${escapeTags(await summarizeApart(pieces, room, job))}</summary>`;
    body = cutTo(body, request.spare, count);
  }
  const prompt = inContextPrompt(body, cap, summaryInstructions);
  const { messages: extended, ...patch } = request.extend(prompt);
  onProgress?.({ done: 0, total: 1 });
  const summary = await job.calls.make({ prompt, before: request.tokens, maxTokens: cap }, (call) =>
    send(extended, { ...call, ...patch }),
  );
  onProgress?.({ done: 1, total: 1 });
  return cutTo(summary, cap, count);
}

/** The model's summary of `messages`, within `room` tokens. Rejects only if the caller aborts. */
export async function writeProse(
  messages: readonly Message[],
  previous: string | undefined,
  room: number,
  settings: Settings,
  savings: Savings = {},
): Promise<Prose> {
  const { summarize, count, maxSummaryInputTokens } = settings;
  if (!summarize || messages.length === 0 || room < LEAST_TOKENS) {
    return { receipt: { status: "none", calls: 0 } };
  }
  const calls = startCalls(settings);
  const job = { ...savings, summarize, calls, settings };
  try {
    // A model that has tools may call one, which a prompt of its own cannot make it do.
    const inContext = await summarizeInContext(room, job).catch(() =>
      calls.signal.throwIfAborted(),
    );
    if (inContext) return { summary: inContext, receipt: calls.written(), isInContext: true };
    const pieces = [...quoted(previous), ...recordPieces(messages, maxSummaryInputTokens, count)];
    const summary = await summarizeApart(pieces, room, job);
    return { summary, receipt: calls.written() };
  } catch (error) {
    settings.signal?.throwIfAborted();
    return { receipt: calls.failed(error) };
  } finally {
    calls.end();
  }
}
