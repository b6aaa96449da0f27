import type { Call } from "./prompt.js";

type StreamResult = Awaited<ReturnType<Call["doStream"]>>;
export type StreamPart = StreamResult["stream"] extends ReadableStream<infer Part> ? Part : never;

// Anthropic's provider opens with a custom part.
const PREAMBLE = new Set<string>(["stream-start", "response-metadata", "raw", "custom"]);

/**
 * Reads as far as the first part that is output, an error or the end, since an overflow may come
 * inside a 200. The stream that it gives back is whole.
 */
export async function peek(
  source: ReadableStream<StreamPart>,
): Promise<{ first: StreamPart | undefined; stream: ReadableStream<StreamPart> }> {
  const reader = source.getReader();
  const held: StreamPart[] = [];
  let first: StreamPart | undefined;
  do {
    first = (await reader.read()).value;
    if (first) held.push(first);
  } while (first && PREAMBLE.has(first.type));

  const stream = new ReadableStream<StreamPart>({
    async pull(controller) {
      const part = held.shift() ?? (await reader.read()).value;
      if (part) controller.enqueue(part);
      else controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return { first, stream };
}
