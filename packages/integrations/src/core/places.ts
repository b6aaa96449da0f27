import type { CompactorState } from "@windrow/compaction";
import type { Message } from "@windrow/messages";
import { createCache } from "./cache.js";
import { createDigester } from "./digests.js";
import { checkedKey, type StorageOptions } from "./options.js";

/** What a step did to the history. */
export interface Edit {
  /** How many messages, from the first, reach to the last one that is not sent as it is. */
  reach: number;
  /** Whether this very step made some of those changes. */
  isNew: boolean;
}

/** Where one conversation's state is kept. */
export interface Place {
  key?: string | undefined;
  state: CompactorState | null | undefined;
  save: (state: CompactorState, edit: Edit) => unknown;
}

export interface Places<Context> {
  /** The place that the caller's key names, or else the one that the messages do. */
  find: (context: Context, read: () => Message[]) => Promise<Place>;
  /** `isCurrent` tells that the state is from an earlier try at this very step. */
  recognise: (messages: Message[]) => Place & { isCurrent: boolean };
}

interface Remembered {
  state: CompactorState;
  /** Made by a compaction, so it stays for whoever goes back to that point. */
  isLandmark: boolean;
}

export function createPlaces<Context>(
  options: StorageOptions<Context> & { memorySize?: number | undefined },
): Places<Context> {
  const cache = createCache(options.memorySize);
  const digestsOf = createDigester();
  const remembered = (name: string): Remembered | undefined =>
    JSON.parse(cache.get(name) ?? "null") as Remembered | undefined;
  const remember = (name: string, entry: Remembered): void =>
    cache.set(name, JSON.stringify(entry));
  const {
    load = (key) => remembered(`key ${key}`)?.state,
    save = (key, state) => remember(`key ${key}`, { state, isLandmark: false }),
  } = options;

  /**
   * A state is filed under the messages that it was made from, and found by the longest match. So
   * it reaches only a conversation that holds all of them itself, and two that part ways go on apart.
   */
  function recognise(messages: Message[]): Place & { isCurrent: boolean } {
    const digests = digestsOf(messages);
    const start = digests.findLast((digest) => cache.get(digest) !== undefined);
    const found = start === undefined ? undefined : remembered(start);
    // What follows the last step may be a reminder that is not kept, or a question that is edited.
    const settled = messages.findLastIndex(({ role }) => role === "assistant" || role === "tool");
    return {
      state: found?.state,
      isCurrent: start !== undefined && digests.lastIndexOf(start) >= settled,
      save(state, { reach, isNew }) {
        const name = digests[Math.max(settled, reach - 1)];
        if (name === undefined) return;
        if (start !== undefined && start !== name && !found?.isLandmark) cache.delete(start);
        remember(name, { state, isLandmark: isNew || !!remembered(name)?.isLandmark });
      },
    };
  }

  async function find(context: Context, read: () => Message[]): Promise<Place> {
    const key = checkedKey(typeof options.key === "function" ? options.key(context) : options.key);
    if (key === undefined) return recognise(read());
    return { key, state: await load(key), save: (state) => save(key, state) };
  }

  return { find, recognise };
}
