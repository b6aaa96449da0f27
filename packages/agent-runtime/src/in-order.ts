/** Runs work that has the same key one piece at a time, in the order given. */
export function inOrder(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
  const queues = new Map<string, Promise<unknown>>();
  return async (key, work) => {
    const done = (queues.get(key) ?? Promise.resolve()).then(work, work);
    queues.set(key, done);
    try {
      return await done;
    } finally {
      if (queues.get(key) === done) queues.delete(key);
    }
  };
}
