import type { CompactorState } from "@windrow/compaction";
import { LRUCache } from "lru-cache";
import type { Scope } from "./identity.js";
import type { SharedState } from "./shared-state.js";

const MOST_STATES = 4096;

/** What is kept of a conversation between two requests. A stored format, of `shared-state.ts`. */
export interface Saved {
  /** Absent once the conversation has moved on. Whoever comes here then starts another. */
  id?: string | undefined;
  state: CompactorState;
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

export type FindPlace = (scope: Scope, prefixes: string[], settled: number) => Promise<Place>;

/**
 * A state is filed under the messages that it was made from, and found by the longest match. So no
 * conversation needs an id, and two that open alike go on apart once they differ.
 */
export function createStates(maxSize: number, shared: SharedState | undefined): FindPlace {
  const memory = new LRUCache<string, string>({
    max: MOST_STATES,
    maxSize,
    sizeCalculation: (text) => 2 * text.length,
  });

  async function write(scope: Scope, key: string, saved: Saved): Promise<void> {
    const text = JSON.stringify(saved);
    if (memory.get(key) === text) return;
    memory.set(key, text);
    await shared?.set(scope, key, text);
  }

  async function find(
    scope: Scope,
    keys: string[],
  ): Promise<{ key?: string; text?: string | undefined }> {
    const index = keys.findIndex((key) => memory.has(key));
    const key = keys[index];
    const own = key === undefined ? {} : { key, text: memory.get(key) };
    // Another replica may have served the conversation since.
    return (await shared?.find(scope, index < 0 ? keys : keys.slice(0, index + 1))) ?? own;
  }

  return async (scope, prefixes, settled) => {
    const keys = prefixes.map((prefix) => `${scope.name}-${prefix}`);
    const { key: foundKey, text } = await find(scope, [...new Set(keys)].reverse());
    const found = text === undefined ? undefined : (JSON.parse(text) as Saved);
    const key = keys.at(settled) ?? scope.name;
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
