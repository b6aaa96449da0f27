import type { Readable } from "node:stream";

/** Unlike `Readable.toWeb`, this neither copies each chunk nor reads ahead of its reader. */
export function toWebStream(source: Readable, onCancel: () => void): ReadableStream<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]() as AsyncIterator<Uint8Array, undefined>;
  // An error reaches the reader, if one ever comes.
  source.on("error", () => {});
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: onCancel,
    },
    { highWaterMark: 0 },
  );
}
