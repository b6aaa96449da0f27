import { setTimeout as delay } from "node:timers/promises";
import type { StateStore } from "../shared-state.js";
import { STATE_LIFETIME_MS } from "./lifetime.js";

export interface RedisStore extends StateStore {
  close: () => void;
}

const PREFIX = "windrow:";
const RECONNECT_MS = 500;
const FIRST_WAIT_MS = 2000;

/** Keeps state in Redis or Valkey. While the server is away each call rejects, and it reconnects. */
export async function redisStore(url: string): Promise<RedisStore> {
  // The URL is not quoted, since it may hold a password.
  if (!URL.canParse(url) || !/^rediss?:$/.test(new URL(url).protocol)) {
    throw new TypeError("The store's URL must start with redis:// or rediss://");
  }
  const { Redis } = await import("ioredis");
  const client = new Redis(url, {
    lazyConnect: true,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    retryStrategy: () => RECONNECT_MS,
  });
  let lastError = new Error("not connected yet");
  client.on("error", (error: Error) => (lastError = error));
  // The proxy starts without its store, so the first failure ends the wait too.
  await Promise.race([client.connect(), delay(FIRST_WAIT_MS, null, { ref: false })]).catch(
    () => {},
  );

  function connected(): typeof client {
    if (client.status === "ready") return client;
    throw lastError;
  }
  return {
    async get(keys) {
      const values = await connected().mgetBuffer(keys.map((key) => PREFIX + key));
      return values.map((value) => value ?? undefined);
    },
    set: async (key, value) =>
      connected().set(PREFIX + key, Buffer.from(value), "PX", STATE_LIFETIME_MS),
    delete: async (key) => connected().del(PREFIX + key),
    close: () => client.disconnect(),
  };
}
