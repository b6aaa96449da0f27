import { LRUCache } from "lru-cache";
import type { Prefixes, Scope } from "./identity.js";
import type { SharedState } from "./shared-state.js";

const MOST_STATES = 4096;

/** What is kept of a conversation between two requests. A stored format, of `shared-state.ts`. */
export interface Saved {
  /** Absent once the conversation has moved on. Whoever comes here then starts another. */
  id?: string | undefined;
  /** The compactor's state, as JSON. */
  state: string;
  /** By how many tokens compaction has shortened the history. */
  removed: number;
  /** Made by a compaction, so it stays for a client that goes back to this point. */
  isLandmark: boolean;
}

/** Where one request finds its conversation's state, and leaves it for the next. */
export interface Place {
  found: Saved | undefined;
  /** Memory has the state at once. The promise is the shared store's, and never rejects. */
  save: (saved: Saved) => Promise<void>;
}

export type FindPlace = (scope: Scope, prefixes: Prefixes) => Promise<Place>;

/**
 * A state is filed under the messages that it was made from, and found by the longest match. So no
 * conversation needs an id, and two that open alike go on apart once they differ.
 */
export function createStates(maxSize: number, shared: SharedState | undefined): FindPlace {
  const memory = new LRUCache<string, Saved>({
    max: MOST_STATES,
    maxSize,
    sizeCalculation: ({ state }) => 2 * state.length,
  });

  async function write(scope: Scope, key: string, saved: Saved): Promise<void> {
    memory.set(key, saved);
    await shared?.set(scope, key, JSON.stringify(saved));
  }

  async function find(scope: Scope, prefixes: Prefixes): Promise<[key?: string, saved?: Saved]> {
    const keys = new Set<string>();
    let own: [key?: string, saved?: Saved] = [];
    for (let index = prefixes.count - 1; index >= 0 && own.length === 0; index--) {
      const key = `${scope.name}-${prefixes.name(index)}`;
      const saved = memory.get(key);
      keys.add(key);
      if (saved) own = [key, saved];
    }
    // Another replica may have served the conversation since.
    const stored = await shared?.find(scope, [...keys]);
    return stored ? [stored.key, JSON.parse(stored.text) as Saved] : own;
  }

  return async (scope, prefixes) => {
    const [foundKey, found] = await find(scope, prefixes);
    const key = `${scope.name}-${prefixes.settled}`;
    let leftBehind = foundKey === key ? undefined : foundKey;

    async function save(saved: Saved): Promise<void> {
      const old = leftBehind;
      leftBehind = undefined;
      const isLandmark = saved.isLandmark || (foundKey === key && !!found?.isLandmark);
      // The new state is stored before the old one goes, so another replica always finds one.
      await write(scope, key, { ...saved, isLandmark });
      if (old === undefined) return;
      if (found?.isLandmark) return write(scope, old, { ...found, id: undefined });
      memory.delete(old);
      await shared?.delete(old);
    }
    return { found, save };
  };
}
