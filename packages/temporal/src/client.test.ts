import { createAgent } from "@windrow/agent-runtime";
import { scriptedModel } from "@windrow/model-adapters/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { follow } from "./follow.js";
import { conversationClient } from "./index.js";
import { workflowIdOf } from "./workflow-id.js";

const ref = { tenantId: "acme", conversationId: "a" };
const newAgent = () => createAgent({ model: scriptedModel(() => "Yes."), summarizer: false });
const sourceOf = (agent) => ({ agent, pollMs: 1, isRunning: async () => true });

async function all(events) {
  const found = [];
  for await (const { event } of events) found.push(event);
  return found;
}

test("no two conversations share a workflow id, and none is too long", async () => {
  const piece = fc.constantFrom("a", "A", "/", "%2F", "#", "汉".repeat(40));
  const id = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
  const owners = new Map();
  await fc.assert(
    fc.asyncProperty(id, id, id, async (queue, tenantId, conversationId) => {
      const workflowId = await workflowIdOf(queue, { tenantId, conversationId });
      const owner = JSON.stringify([queue, tenantId, conversationId]);
      expect(owners.get(workflowId) ?? owner).toBe(owner);
      expect(workflowId.length).toBeLessThanOrEqual(255);
      owners.set(workflowId, owner);
    }),
    { numRuns: 3000 },
  );
});

test("a workflow id stays the same from release to release", async () => {
  expect(await workflowIdOf("support", { ...ref, conversationId: "a/b" })).toBe(
    "support/acme/a%2Fb",
  );
});

test.each([
  [{ taskQueue: "" }, "options.taskQueue"],
  [{ client: "localhost:7233" }, "options.client: must be a Client"],
  [{ maxAttempts: 0 }, "options.maxAttempts"],
  [{ heartbeatTimeoutMs: 20 }, "options.heartbeatTimeoutMs"],
  [{ maxRetries: 3 }, "maxRetries"],
])("the option %j is refused by name", (bad, message) => {
  const options = { agent: newAgent(), client: { workflow: {} }, taskQueue: "q", ...bad };
  expect(() => conversationClient(options)).toThrow(message);
});

test("following from any position gives the rest of the log, across pages", async () => {
  const agent = newAgent();
  for (let turn = 0; turn < 70; turn++) await agent.run(ref, "Hi.");
  await agent.compact(ref);
  const events = await agent.store.read(ref);
  for (const from of [0, 11, 111, 210, 211, 999]) {
    expect(await all(follow(sourceOf(agent), ref, { from }))).toEqual(events.slice(from));
  }
});

test("following waits for the end of the turn, or for its signal", async () => {
  const agent = newAgent();
  await agent.send(ref, "Hi.");
  const followed = all(follow(sourceOf(agent), ref, {}));
  const signal = AbortSignal.timeout(30);
  await expect(all(follow(sourceOf(agent), ref, { signal }))).rejects.toThrow("timeout");
  await agent.resume(ref);
  expect((await followed).map(({ type }) => type)).toEqual(["user", "reply", "end"]);
});
