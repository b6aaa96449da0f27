import { memoryStore } from "@windrow/agent-runtime";
import fc from "fast-check";
import { expect, test } from "vitest";
import { copyConversations } from "./index.js";
import { fill } from "./test-support/events.js";

const tenantId = "acme";
const ref = { tenantId, conversationId: "a" };
const numbers = (length) => Array.from({ length }, (_, index) => `${index}`);

test("a copy goes on from any point, and adds only what is missing", async () => {
  const size = fc.oneof(fc.constantFrom(99, 100, 101, 200), fc.integer({ min: 1, max: 250 }));
  await fc.assert(
    fc.asyncProperty(size, fc.nat(250), async (length, done) => {
      const [from, to] = [memoryStore(), memoryStore()];
      await fill(from, ref, numbers(length));
      await fill(to, ref, numbers(done));
      const result = await copyConversations({ from, to, tenantId });
      expect(result).toEqual({ conversations: 1, events: Math.max(0, length - done) });
      expect(await to.read(ref, { to: length })).toEqual(await from.read(ref));
    }),
    { numRuns: 40 },
  );
});

test("one conversation takes its forks along, and nothing else", async () => {
  const [from, to] = [memoryStore(), memoryStore()];
  const fork = `a/fork-${crypto.randomUUID()}`;
  for (const id of ["a", fork, "ab"]) await fill(from, { tenantId, conversationId: id }, ["x"]);
  await fill(from, { ...ref, tenantId: "other" }, ["x"]);
  await copyConversations({ from, to, ...ref });
  expect(await to.list(tenantId)).toEqual([fork, "a"]);
  expect(await to.list("other")).toEqual([]);
  await expect(copyConversations({ from, to, tenantId, conversationId: "b" })).rejects.toThrow(
    'no conversation "b"',
  );
});

test("another history under the same id is left alone", async () => {
  const [from, to] = [memoryStore(), memoryStore()];
  await fill(from, ref, ["same", "ours", "more"]);
  await fill(to, ref, ["same", "theirs"]);
  await expect(copyConversations({ from, to, tenantId })).rejects.toMatchObject({
    code: "copy_conflict",
    message: expect.stringContaining('event 1 in conversation "a"'),
  });
  expect((await to.read(ref)).map(({ id }) => id)).toEqual(["same", "theirs"]);
});
