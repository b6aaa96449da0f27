/** Holds what is pushed until its one reader takes it. The reading ends after `close`. */
export interface Channel<T> extends AsyncIterable<T> {
  push: (item: T) => void;
  close: () => void;
}

export function createChannel<T>(): Channel<T> {
  let waiting: T[] = [];
  let isClosed = false;
  let wake = (): void => {};
  return {
    push(item) {
      waiting.push(item);
      wake();
    },
    close() {
      isClosed = true;
      wake();
    },
    async *[Symbol.asyncIterator]() {
      while (waiting.length > 0 || !isClosed) {
        if (waiting.length === 0) await new Promise<void>((resolve) => (wake = resolve));
        const batch = waiting;
        waiting = [];
        for (const item of batch) yield item;
      }
    },
  };
}
