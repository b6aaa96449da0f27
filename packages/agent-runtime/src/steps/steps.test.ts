import { windrow } from "@windrow/messages";
import { scriptedModel } from "@windrow/model-adapters/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createAgent, describeFailure, memoryStore, ModelError } from "../index.js";
import {
  anyInput,
  call,
  driveApart,
  gate,
  local,
  ofType,
  prose,
  read,
  resultsIn,
  textsIn,
} from "../test-support/helpers.js";

test("F11: workers that share only the store send the same bytes as the in-process loop", async () => {
  const script = (_, turn) =>
    turn < 40
      ? {
          calls: [0, 1].map((n) => ({
            name: "read",
            id: `c${turn}_${n}`,
            input: { page: turn * 2 + n },
          })),
        }
      : "Done.";
  const [together, apart] = [0, 1].map(() =>
    scriptedModel(script, { contextWindow: 8000, actualWindow: 4000 }),
  );
  const options = { tools: { read }, summarizer: false };
  await createAgent({ ...options, model: together }).run("c", "Go");

  const store = memoryStore();
  const worker = () => createAgent({ ...options, model: apart, store });
  await worker().send("c", "Go");
  const ids = await driveApart(worker, "c");
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.filter((id) => id.startsWith("compact")).length).toBeGreaterThan(3);
  expect(JSON.stringify(apart.requests)).toBe(JSON.stringify(together.requests));
});

test("in any schedule, with repeats and stale ids, each thing happens once", async () => {
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), async (scheduler) => {
      const inner = memoryStore();
      const store = {
        ...inner,
        append: (...args) =>
          scheduler.schedule(Promise.resolve()).then(() => inner.append(...args)),
      };
      const keys = [];
      const act = {
        input: anyInput,
        run: (_, { idempotencyKey }) => (keys.push(idempotencyKey), prose(1, 30)),
      };
      let replies = 0;
      const model = scriptedModel(
        () => (replies < 4 ? { calls: [{ name: "act" }, { name: "act" }] } : "Done."),
        { contextWindow: 2500 },
      );
      const worker = () => createAgent({ model, store, tools: { act }, summarizer: false });
      await scheduler.waitFor(worker().send("c", "Go"));
      for (
        let steps, stale = [], n = 0;
        (steps = await worker().next("c")).length > 0;
        stale = steps
      ) {
        const work = [...steps, ...stale, ...steps].map(({ id }) => worker().perform("c", id));
        if (++n < 8)
          work.push(...[0, 1].map(() => worker().send("c", `Note ${n}`, { messageId: `m${n}` })));
        await scheduler.waitFor(Promise.all(work));
        replies = ofType(await store.read(local("c")), "reply").length;
      }
      const events = await store.read(local("c"));
      expect(new Set(keys).size).toBe(keys.length);
      expect(keys).toHaveLength(8);
      expect(
        ["user", "started", "result", "end"].map((type) => ofType(events, type).length),
      ).toEqual([8, 8, 8, 1]);
      for (const { messages } of model.requests) expect(windrow.check(messages)).toEqual([]);
      for (let n = 1; n < 8; n++)
        expect(textsIn(model.requests.at(-1)).join().split(`Note ${n}`)).toHaveLength(2);
    }),
    { numRuns: 25 },
  );
});

test.each([
  [true, 2, "second try"],
  [false, 1, expect.stringContaining("outcome is unknown")],
])("a call cut short, repeatable: %s", async (repeatable, runs, output) => {
  const [held, controller, keys] = [gate(), new AbortController(), []];
  const run = (_, { idempotencyKey }) =>
    keys.push(idempotencyKey) === 1 ? held.wait() : "second try";
  const model = scriptedModel([call("act"), "Done."]);
  const agent = createAgent({ model, tools: { act: { input: anyInput, repeatable, run } } });
  await agent.send("c", "Go");
  const [step] = await agent.perform("c", (await agent.next("c"))[0].id);
  const cut = agent.perform("c", step.id, { signal: controller.signal });
  await held.reached;
  controller.abort(new Error("Worker is going down"));
  await expect(cut).rejects.toThrow("going down");
  expect(await agent.next("c")).toEqual([step]);
  await agent.resume("c");
  expect(keys).toEqual(Array(runs).fill(keys[0]));
  expect(resultsIn(model.requests[1])).toMatchObject([{ output }]);
});

test("a driver can take over the retries, and record a failure", async () => {
  const busy = new ModelError("Busy", { kind: "rate_limit", retryAfterMs: 1 });
  const model = scriptedModel([busy, "Unreached"], { maxRetries: 2 });
  const agent = createAgent({ model });
  await agent.send("c", "Go");
  const [step] = await agent.next("c");
  const failure = await agent.perform("c", step.id, { maxRetries: 0 }).catch(describeFailure);
  expect(failure).toEqual({
    code: "model_error",
    kind: "rate_limit",
    message: "Busy",
    retryable: true,
    retryAfterMs: 1,
  });
  await agent.stop("c", failure);
  await agent.stop("c");
  expect(await agent.resume("c")).toMatchObject({ reason: "failed", failure });
});

test("a conversation that is deleted in use stays deleted", async () => {
  const agent = createAgent({ model: scriptedModel(() => agent.delete("c").then(() => "Late")) });
  const failure = await agent.run("c", "Go").catch(describeFailure);
  expect(failure).toMatchObject({ code: "conversation_deleted", retryable: false });
  expect(await agent.store.list("local")).toEqual([]);
});

test.each([
  [{ v: 2, type: "later" }, "newer_log"],
  [{ v: 1, type: "reply" }, "damaged_log"],
])("the event %j is refused with its place", async (event, code) => {
  const agent = createAgent({ model: scriptedModel([]) });
  await agent.store.append(local("c"), 0, event);
  await expect(agent.run("c", "Go")).rejects.toMatchObject({
    code,
    message: expect.stringContaining('Event 0 of conversation "c"'),
  });
});
