import type { Message, Part } from "@windrow/messages";
import { BUDGET_RATIO } from "../constants.js";
import type { Settings } from "../options.js";
import type { SummaryReceipt } from "../receipt.js";
import { oneLine } from "../text.js";
import { mapReduce, type Summarize } from "./map-reduce.js";
import { promptFor } from "./prompt.js";
import { shareCap } from "./share-cap.js";

/** Below this many tokens, a summary or a prompt's body is not worth a call. */
const LEAST_TOKENS = 32;
/** Left in each prompt for the framing of the request that carries it. */
const REQUEST_FRAMING = 16;
/** An error that shares a run this long with a prompt is taken to quote the conversation. */
const QUOTE_LENGTH = 16;

export interface Prose {
  summary?: string;
  receipt: SummaryReceipt;
}

const noProse = (): Prose => ({ receipt: { status: "none", calls: 0 } });

/** The model's summary of `folded`, within `room` tokens. Rejects only if the caller aborts. */
export async function writeProse(
  folded: readonly Message[],
  previous: string | undefined,
  room: number,
  settings: Settings,
): Promise<Prose> {
  const {
    summarize,
    count,
    summarizerWindow: window,
    summaryInstructions: instructions,
  } = settings;
  const cap = Math.min(room, Math.floor(window / 4));
  if (!summarize || folded.length === 0 || room < LEAST_TOKENS) return noProse();

  const overhead = count(promptFor("merge", "", cap, instructions)) + REQUEST_FRAMING;
  const budget = Math.min(Math.floor(window * BUDGET_RATIO), window - cap - overhead);
  const prompts: string[] = [];
  const recorded: Summarize = (prompt, options) => {
    prompts.push(prompt);
    return summarize(prompt, options);
  };
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new Error(`timed out after ${settings.summaryTimeoutMs} ms`)),
    settings.summaryTimeoutMs,
  );
  try {
    if (budget < LEAST_TOKENS) throw new Error(`a window of ${window} tokens is too small`);
    const summary = await mapReduce([...asMessages(previous), ...withResultsBesideCalls(folded)], {
      summarize: recorded,
      count,
      budget,
      mergeAbove: cap,
      cap,
      join: (pieces) => shareCap(pieces, budget, count),
      instructions,
      signal: AbortSignal.any([deadline.signal, ...(settings.signal ? [settings.signal] : [])]),
      onProgress: settings.onProgress,
    });
    return { summary, receipt: { status: "written", calls: prompts.length } };
  } catch (error) {
    settings.signal?.throwIfAborted();
    return { receipt: { status: "failed", calls: prompts.length, cause: causeOf(error, prompts) } };
  } finally {
    clearTimeout(timer);
  }
}

function asMessages(previous: string | undefined): Message[] {
  const text = `Summary of the turns before these:\n${previous}`;
  return previous ? [{ role: "assistant", parts: [{ type: "text", text }] }] : [];
}

/** Joins each call and its result into one part, so that no chunk holds one without the other. */
function withResultsBesideCalls(messages: readonly Message[]): Message[] {
  const waiting = new Map<string, { output: string; isError?: boolean }[]>();
  function join(part: Part): Part[] {
    if (part.type === "tool-call") {
      const tool = { type: "tool" as const, name: part.name, input: part.input, output: "" };
      waiting.set(part.id, [...(waiting.get(part.id) ?? []), tool]);
      return [tool];
    }
    const tool = part.type === "tool-result" && waiting.get(part.id)?.shift();
    if (!tool) return [part];
    Object.assign(tool, { output: part.output, isError: part.isError });
    return [];
  }
  return messages
    .map(({ role, parts }) => ({ role, parts: parts.flatMap(join) }))
    .filter(({ parts }) => parts.some((part) => part.type !== "reasoning"));
}

/** The error's message, unless it quotes a prompt: a receipt holds no conversation text. */
function causeOf(error: unknown, prompts: readonly string[]): string {
  const cause = oneLine(error instanceof Error ? error.message : String(error), 300);
  const recent = prompts.slice(-8).join("\n");
  for (let start = 0; start + QUOTE_LENGTH <= cause.length; start++) {
    if (recent.includes(cause.slice(start, start + QUOTE_LENGTH))) {
      return `${cause.slice(0, start)}… (cut where it quotes the prompt)`.toWellFormed();
    }
  }
  return cause;
}
