// Stops any request that is not for a test's own server, and fails the test that made it.
import { afterEach, expect } from "vitest";

const realFetch = globalThis.fetch;
const strays: string[] = [];

globalThis.fetch = (input, init) => {
  const url = input instanceof Request ? input.url : String(input);
  if (new URL(url).hostname === "127.0.0.1") return realFetch(input, init);
  strays.push(url);
  return Promise.reject(new Error(`Not the test's server: ${url}`));
};

afterEach(() => expect(strays.splice(0)).toEqual([]));

Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });
