import type { CompactorState, SavedSummary } from "@windrow/compaction";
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
  lastFoldedIndex?: number | undefined;
}

type Ahead = Promise<SavedSummary | undefined>;
type Saved = CompactorState | null | undefined;

/** Where one conversation's state is kept. */
export interface Place {
  key?: string | undefined;
  state: Saved;
  save: (state: CompactorState, edit: Edit) => unknown;
  /** The newest summary that an earlier request began ahead. */
  ahead?: Ahead | SavedSummary | undefined;
  /** Holds a summary that is being written for the requests to come. */
  keepAhead: (ahead: Ahead) => void;
  /** The state as it is now, which later requests may have changed. Only a stored one has this. */
  reload?: (() => Saved | PromiseLike<Saved>) | undefined;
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
  const digest = createDigester();
  const underWay = new Map<string, Ahead>();
  const parse = <T>(name: string): T | undefined =>
    (JSON.parse(cache.get(name) ?? "null") as T | null) ?? undefined;
  const remember = (name: string, entry: Remembered): void =>
    cache.set(name, JSON.stringify(entry));
  const {
    load = (key) => parse<Remembered>(`key ${key}`)?.state,
    save = (key, state) => remember(`key ${key}`, { state, isLandmark: false }),
  } = options;

  function findAhead(names: string[]): Place["ahead"] {
    const name = names.findLast((each) => underWay.has(each) || cache.get(`ahead ${each}`));
    return name === undefined ? undefined : (underWay.get(name) ?? parse(`ahead ${name}`));
  }

  function keepAhead(name: string, ahead: Ahead): void {
    underWay.set(name, ahead);
    void ahead.then((summary) => {
      if (underWay.get(name) === ahead) underWay.delete(name);
      if (summary) cache.set(`ahead ${name}`, JSON.stringify(summary));
    });
  }

  /**
   * A state is filed under the messages that it was made from, and found by the longest match. So
   * it reaches only a conversation that holds all of them itself, and two that part ways go on apart.
   */
  function recognise(messages: Message[]): Place & { isCurrent: boolean } {
    const digests = digest(messages);
    const start = digests.findLast((name) => cache.get(name) !== undefined);
    const found = start === undefined ? undefined : parse<Remembered>(start);
    // What follows the last step may be a reminder that is not kept, or a question that is edited.
    const settled = messages.findLastIndex(({ role }) => role === "assistant" || role === "tool");
    return {
      state: found?.state,
      isCurrent: start !== undefined && digests.lastIndexOf(start) >= settled,
      ahead: findAhead(digests),
      keepAhead: (ahead) => keepAhead(digests.at(settled) ?? "", ahead),
      save(state, { reach, isNew, lastFoldedIndex = -1 }) {
        // An edit of any later message keeps the fold, since the compactor checks each decision.
        const fold = isNew ? digests[lastFoldedIndex] : undefined;
        const name = digests[Math.max(settled, reach - 1)];
        if (name === undefined) return;
        if (start !== undefined && start !== name && !found?.isLandmark) cache.delete(start);
        if (fold !== undefined) remember(fold, { state, isLandmark: true });
        remember(name, { state, isLandmark: isNew || !!parse<Remembered>(name)?.isLandmark });
      },
    };
  }

  async function find(context: Context, read: () => Message[]): Promise<Place> {
    const key = checkedKey(typeof options.key === "function" ? options.key(context) : options.key);
    if (key === undefined) return recognise(read());
    return {
      key,
      state: await load(key),
      save: (state) => save(key, state),
      ahead: findAhead([`key ${key}`]),
      keepAhead: (ahead) => keepAhead(`key ${key}`, ahead),
      reload: options.load && (() => load(key)),
    };
  }

  return { find, recognise };
}
