export interface Cache {
  get: (key: string) => string | undefined;
  set: (key: string, text: string) => void;
  delete: (key: string) => void;
}

/** Texts of at most `capacity` characters together. The least recently used go first. */
export function createCache(capacity = 32_000_000): Cache {
  const texts = new Map<string, string>();
  let size = 0;

  function remove(key: string): void {
    const text = texts.get(key);
    if (text !== undefined) size -= key.length + text.length;
    texts.delete(key);
  }

  function set(key: string, text: string): void {
    remove(key);
    if (key.length + text.length > capacity) return;
    texts.set(key, text);
    size += key.length + text.length;
    for (const oldest of texts.keys()) {
      if (size <= capacity) break;
      remove(oldest);
    }
  }

  function get(key: string): string | undefined {
    const text = texts.get(key);
    if (text !== undefined) set(key, text);
    return text;
  }

  return { get, set, delete: remove };
}
