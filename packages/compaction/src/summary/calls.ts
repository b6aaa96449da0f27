// The summariser calls of one compaction: their deadline, and what they cost.
import type { Counter } from "@windrow/tokens";
import { untilAborted } from "../abort.js";
import type { Settings } from "../options.js";
import type { SummaryReceipt } from "../receipt.js";
import { sum } from "../numbers.js";
import { oneLine } from "../text.js";
import { summaryIn } from "./reply.js";
import type { SummarizeOptions } from "./summarize.js";

/** An error that shares a run this long with a prompt is taken to quote the conversation. */
const QUOTE_LENGTH = 16;

type Usage = Record<"inputTokens" | "outputTokens", number>;

export interface Calls {
  signal: AbortSignal;
  /** Makes one call, whose input is `prompt` and `before` more tokens, and gives its summary. */
  make: (
    call: { prompt: string; before?: number; maxTokens: number; signal?: AbortSignal },
    send: (options: SummarizeOptions) => Promise<string>,
  ) => Promise<string>;
  written: () => SummaryReceipt;
  failed: (error: unknown) => SummaryReceipt;
  end: () => void;
}

export function startCalls({ summaryTimeoutMs, count, signal: callers }: Settings): Calls {
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new Error(`timed out after ${summaryTimeoutMs} ms`)),
    summaryTimeoutMs,
  );
  const shared = callers ? AbortSignal.any([deadline.signal, callers]) : deadline.signal;
  const made: { prompt: string; counted: Usage; reported: Usage[] }[] = [];

  function cost(): Omit<SummaryReceipt, "status"> {
    if (made.length === 0) return { calls: 0 };
    const usages = made.flatMap(({ counted, reported }) => (reported.length ? reported : counted));
    return {
      calls: made.length,
      inputTokens: sum(usages, ({ inputTokens }) => inputTokens),
      outputTokens: sum(usages, ({ outputTokens }) => outputTokens),
    };
  }

  return {
    signal: shared,
    async make({ prompt, before = 0, maxTokens, signal = shared }, send) {
      signal.throwIfAborted();
      const counted = { inputTokens: before + count(prompt), outputTokens: 0 };
      const reported: Usage[] = [];
      made.push({ prompt, counted, reported });
      const onUsage = (usage: Usage): void => {
        if (usage.inputTokens > 0 && usage.outputTokens >= 0) reported.push(usage);
      };
      const reply = await untilAborted(send({ signal, maxTokens, onUsage }), signal);
      counted.outputTokens = replyTokens(reply, count);
      return summaryIn(reply);
    },
    written: () => ({ status: "written", ...cost() }),
    failed(error) {
      const prompts = made.slice(-8).map(({ prompt }) => prompt);
      return { status: "failed", ...cost(), cause: describe(error, prompts.join("\n")) };
    },
    end: () => clearTimeout(timer),
  };
}

function replyTokens(reply: unknown, count: Counter): number {
  return typeof reply === "string" ? count(reply) : 0;
}

/** The error's message, unless it quotes `prompts`: a receipt holds no conversation text. */
function describe(error: unknown, prompts: string): string {
  const cause = oneLine(error instanceof Error ? error.message : String(error), 300);
  for (let start = 0; start + QUOTE_LENGTH <= cause.length; start++) {
    if (prompts.includes(cause.slice(start, start + QUOTE_LENGTH))) {
      return `${cause.slice(0, start)}… (cut where it quotes the prompt)`.toWellFormed();
    }
  }
  return cause;
}
