import type { Classification } from "@windrow/model-adapters";
import { createParser } from "eventsource-parser";
import { decode, join } from "./bytes.js";
import { parseJson } from "./json.js";
import { createOpening, LONGEST_READ } from "./opening.js";

type Chunks = AsyncIterable<Uint8Array>;

export interface StreamWatch {
  /** Told of each event that may hold usage. */
  onUsage: (event: unknown) => void;
  /** Gives the stream of a smaller request, or `undefined` to let the client see the overflow. */
  onOverflow: (cause: Classification, mayRetry: boolean) => Promise<Chunks | undefined>;
  /** Whether one reply's output may follow another's opening events. */
  canContinue: boolean;
  /** How long the opening events may wait for the first output. */
  holdMs: number;
}

/**
 * Passes server-sent events on as they come. If an overflow comes in place of the first output, the
 * stream of a smaller request carries on from there, less the opening events that the client has.
 */
export async function* relayEvents(
  chunks: Chunks,
  watch: StreamWatch,
  isRepeat = false,
): AsyncGenerator<Uint8Array, void> {
  const readUsage = createUsageReader(watch);
  const opening = createOpening(isRepeat);
  let isHolding = watch.holdMs > 0;
  let retried: Chunks | undefined;

  for await (const chunk of isHolding ? withAlarm(chunks, watch.holdMs) : chunks) {
    if (chunk === "alarm") isHolding = false;
    else {
      readUsage(chunk);
      if (opening.isOver()) {
        yield chunk;
        continue;
      }
      const overflow = opening.add(chunk);
      if (overflow) {
        retried = await watch.onOverflow(overflow, watch.canContinue || !opening.hasBegun());
        if (retried) break;
        opening.end();
      }
    }
    if (!isHolding || opening.isOver()) yield* unlessEmpty(opening.take());
  }
  if (retried) {
    yield* unlessEmpty(opening.abandon());
    return yield* relayEvents(retried, watch, isRepeat || opening.hasBegun());
  }
  opening.end();
  yield* unlessEmpty(opening.take());
}

const unlessEmpty = (bytes: Uint8Array): Uint8Array[] => (bytes.length > 0 ? [bytes] : []);

/** `chunks`, with one "alarm" among them when `delayMs` have passed. */
async function* withAlarm(chunks: Chunks, delayMs: number): AsyncGenerator<Uint8Array | "alarm"> {
  const iterator = chunks[Symbol.asyncIterator]();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let alarm: Promise<"alarm"> | undefined = new Promise((resolve) => {
    timer = setTimeout(() => resolve("alarm"), delayMs);
  });
  try {
    for (;;) {
      const next = iterator.next();
      if (alarm && (await Promise.race([alarm, next])) === "alarm") {
        alarm = undefined;
        yield "alarm";
      }
      const result = await next;
      if (result.done) return;
      yield result.value;
    }
  } finally {
    clearTimeout(timer);
    await iterator.return?.();
  }
}

function createUsageReader({ onUsage }: StreamWatch): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  let unread = 0;
  const parser = createParser({
    onEvent({ data }) {
      unread = 0;
      if (/"usage(?:Metadata)?": ?\{/.test(data)) onUsage(parseJson(data));
    },
  });
  return (chunk) => {
    unread += chunk.length;
    if (unread <= LONGEST_READ) parser.feed(decoder.decode(chunk, { stream: true }));
  };
}

/** Passes on Ollama's lines of JSON, or Gemini's one long list. In both the last entry has the usage. */
export async function* relayJson(chunks: Chunks, watch: StreamWatch): AsyncGenerator<Uint8Array> {
  const seen: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size <= LONGEST_READ) seen.push(chunk);
    yield chunk;
  }
  const text = decode(join(seen)).trimEnd();
  const last = parseJson(text) ?? parseJson(text.slice(text.lastIndexOf("\n") + 1));
  watch.onUsage(Array.isArray(last) ? last.at(-1) : last);
}

/** `onEnd` is called once, before the reader sees the end, however the stream ends. */
export function toStream(
  chunks: AsyncGenerator<Uint8Array>,
  { onCancel, onEnd }: { onCancel: () => void; onEnd: () => void },
): ReadableStream<Uint8Array> {
  let hasEnded = false;
  function end(): void {
    if (!hasEnded) onEnd();
    hasEnded = true;
  }
  return new ReadableStream(
    {
      async pull(controller) {
        const next = await chunks.next().catch((error: unknown) => {
          end();
          throw error;
        });
        if (!next.done) return controller.enqueue(next.value);
        end();
        controller.close();
      },
      cancel() {
        onCancel();
        end();
      },
    },
    { highWaterMark: 0 },
  );
}
