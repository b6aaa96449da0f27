import { decode, encode, join, type Bytes } from "./bytes.js";
import type { Scope } from "./identity.js";

/** Where replicas share their state. It is a cache: it may forget, and each method may reject. */
export interface StateStore {
  /** One entry for each key. A key holds only digits, lower-case letters and dashes. */
  get: (keys: string[]) => Promise<(Uint8Array | undefined)[]>;
  set: (key: string, value: Uint8Array) => Promise<unknown>;
  delete: (key: string) => Promise<unknown>;
}

/** A store that encrypts what it holds, never rejects, and never makes a request wait for long. */
export interface SharedState {
  /** The first of `keys` that the store has. */
  find: (scope: Scope, keys: string[]) => Promise<{ key: string; text: string } | undefined>;
  set: (scope: Scope, key: string, text: string) => Promise<void>;
  delete: (key: string) => Promise<void>;
}

const TIMEOUT_MS = 1000;
/** After a time-out the store is left alone for this long, so that not every request waits. */
const REST_MS = 5000;
/** Nearly always the state is under one of the newest keys. */
const FIRST_BATCH = 16;
const BATCH = 256;
const VERSION = 1;
const NONCE_BYTES = 12;

export function shareState(store: StateStore, onFailure: (error: unknown) => void): SharedState {
  let restsUntil = 0;

  async function attempt<T>(action: () => Promise<T>): Promise<T | undefined> {
    if (Date.now() < restsUntil) return undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        restsUntil = Date.now() + REST_MS;
        reject(new Error(`no answer in ${TIMEOUT_MS} ms`));
      }, TIMEOUT_MS);
    });
    try {
      return await Promise.race([action(), late]);
    } catch (error) {
      onFailure(error);
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    async find(scope, keys) {
      for (let start = 0, end = FIRST_BATCH; start < keys.length; start = end, end += BATCH) {
        const batch = keys.slice(start, end);
        const values = await attempt(() => store.get(batch));
        if (!values) break;
        for (const [index, key] of batch.entries()) {
          const text = values[index] && (await decrypt(scope, new Uint8Array(values[index])));
          if (text) return { key, text };
        }
      }
      return undefined;
    },
    async set(scope, key, text) {
      const value = await encrypt(scope, text);
      await attempt(() => store.set(key, value));
    },
    async delete(key) {
      await attempt(() => store.delete(key));
    },
  };
}

function importKey({ secret }: Scope): Promise<CryptoKey> {
  return crypto.subtle.importKey("raw", secret, "AES-GCM", false, ["encrypt", "decrypt"]);
}

/** A stored value is the version's byte, a nonce, and the text under AES-256-GCM. */
async function encrypt(scope: Scope, text: string): Promise<Bytes> {
  const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const key = await importKey(scope);
  const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, encode(text));
  return join([Uint8Array.of(VERSION), iv, new Uint8Array(sealed)]);
}

/** A value that is damaged, or of another version, is as good as none. */
async function decrypt(scope: Scope, value: Bytes): Promise<string | undefined> {
  if (value[0] !== VERSION) return undefined;
  const [iv, sealed] = [value.subarray(1, 1 + NONCE_BYTES), value.subarray(1 + NONCE_BYTES)];
  return crypto.subtle.decrypt({ name: "AES-GCM", iv }, await importKey(scope), sealed).then(
    (plain) => decode(new Uint8Array(plain)),
    () => undefined,
  );
}
