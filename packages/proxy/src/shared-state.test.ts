import { expect, test } from "vitest";
import { findScope, namePrefixes } from "./identity.js";
import { shareState } from "./shared-state.js";
import { chat, CHAT, startProxy, startRaw, toolLoop } from "./test-support/setup.js";

const KEY = { authorization: "Bearer first-key" };
const scopeFor = (headers) => findScope(new Headers(headers), new URL("http://localhost"));

function mapStore(entries = []) {
  const map = new Map(entries);
  return {
    map,
    get: async (keys) => keys.map((key) => map.get(key)),
    set: async (key, value) => map.set(key, value),
    delete: async (key) => map.delete(key),
  };
}

test("an entry of version 1 has the same name, and opens only with its credential", async () => {
  const scope = await scopeFor(KEY);
  const hello = { role: "user", parts: [{ type: "text", text: "Hello" }] };
  const key = `${scope.name}-${namePrefixes([hello], "openai-chat local").settled}`;
  expect(key).toBe("76057acdf565680770cbf746a55e678e-92yda8-i0mgop");

  const value = Buffer.from("AUIU1oeTvmT0uqBwSv4rWC2MhNmwrW4fPHqsGvkeTC4Q+qa7xFpRFZvv", "base64");
  const shared = shareState(mapStore([[key, value]]), () => {});
  expect(await shared.find(scope, [key])).toEqual({ key, text: '{"removed":0}' });
  expect(
    await shared.find(await scopeFor({ authorization: "Bearer other" }), [key]),
  ).toBeUndefined();
});

test("a state from a newer release costs a compaction, and not the request", async () => {
  const [store, upstream] = [mapStore(), await startRaw()];
  const first = await startProxy(upstream, { maxTokens: 1000, store });
  await first.post(CHAT, chat(toolLoop(30)), KEY);
  await first.close();
  const newer = JSON.stringify({ id: "0a", state: '{"version":99}', removed: 1, isLandmark: true });
  const [[key]] = store.map;
  const planted = mapStore();
  await shareState(planted, () => {}).set(await scopeFor(KEY), key, newer);

  const second = await startProxy(upstream, { maxTokens: 1000, store: planted });
  await second.post(CHAT, chat(toolLoop(31)), KEY);
  expect(second.events).toMatchObject([{ type: "compaction", conversation: "0a" }]);
});
