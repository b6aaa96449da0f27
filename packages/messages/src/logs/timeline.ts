interface Slot<M, R> {
  message?: M;
  results: R[];
}

/**
 * Messages in the order that the APIs demand. A log records things as they happen, so the user's
 * text or more of the reply can fall between a call and its result. Here each result follows its call.
 */
export class Timeline<M, R = M> {
  readonly #slots: Slot<M, R>[] = [];
  readonly #callers = new Map<string, Slot<M, R>>();

  /** Adds a message, and returns a function that notes a call which that message makes. */
  add(message: M): (callId: string) => void {
    const slot = { message, results: [] };
    this.#slots.push(slot);
    return (callId) => this.#callers.set(callId, slot);
  }

  hasCall(callId: string): boolean {
    return this.#callers.has(callId);
  }

  /** A result with no call stays where it was recorded. */
  addResult(callId: string, result: R): void {
    const caller = this.#callers.get(callId);
    if (caller) caller.results.push(result);
    else this.#slots.push({ results: [result] });
  }

  /** `wrap` makes the message, or messages, that carry one reply's results. */
  messages(wrap: (results: R[]) => M[]): M[] {
    return this.#slots.flatMap(({ message, results }) => [
      ...(message === undefined ? [] : [message]),
      ...(results.length > 0 ? wrap(results) : []),
    ]);
  }
}
