import { memoryStore, ModelError, PENDING } from "@windrow/agent-runtime";
import { test, vi } from "vitest";
import { calls, gate, openScene, ref, toolOf } from "./test-support/scene.js";

// The tests mostly wait for Temporal's timers, so they run side by side.
const it = test.extend({
  // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  async open({}, use) {
    let scene;
    await use(async (options) => (scene = await openScene(options)));
    await scene?.close();
  },
}).concurrent;

const resultsIn = async ({ agent }) =>
  (await agent.history(ref))
    .filter(({ role }) => role === "tool")
    .map(({ parts }) => parts[0].output);

/** Every string in a history, with payloads decoded. */
const textIn = (value) =>
  value instanceof Uint8Array
    ? Buffer.from(value).toString()
    : typeof value === "object" && value
      ? Object.values(value).map(textIn).join(" ")
      : String(value);

it("a turn is followed from its message to its end, and so is the next", async ({
  open,
  expect,
}) => {
  const heard = [];
  const onEvent = (_, event) => {
    heard.push(event.text ?? "");
    throw new Error("A listener's fault must not cost the step.");
  };
  const tools = { look: toolOf(() => "seen", { repeatable: true }) };
  const script = [calls("look", "look"), "First answer.", "Second."];
  const { conversations, agent } = await open({ script, tools, worker: { onEvent } });
  const followed = [];
  for (const input of ["One.", "Two."]) {
    const { from } = await conversations.start(ref, input);
    for await (const stored of conversations.follow(ref, { from })) followed.push(stored);
  }
  expect(followed.map(({ event }) => event.type).join(" ")).toBe(
    "user reply result result reply end user reply end",
  );
  expect(followed).toEqual(
    (await agent.store.read(ref)).map((event, position) => ({ position, event })),
  );
  expect(await conversations.result(ref)).toEqual({ reason: "stop", text: "Second." });
  expect(heard.join("")).toBe("First answer.Second.");
});

it("no text passes through Temporal, not even an error's", async ({ open, expect }) => {
  const errors = ["server", "invalid_request"].map((kind) => new ModelError("SECRET", { kind }));
  const script = [{ text: "SECRET", ...calls("look") }, ...errors];
  const scene = await open({ script, tools: { look: toolOf(() => "SECRET") } });
  const { messageId } = await scene.conversations.start({ ...ref, note: "SECRET" }, "SECRET");
  expect((await scene.conversations.result(ref)).failure.message).toBe("SECRET");
  const text = textIn(await scene.histories());
  for (const id of [messageId, "tool:1:0", "invalid_request"]) expect(text).toContain(id);
  expect(text).not.toContain("SECRET");
});

it("a message that comes during a tool call joins the turn, once", async ({ open, expect }) => {
  const slow = gate();
  const { conversations, model } = await open({
    script: [calls("slow"), "Both."],
    tools: { slow: slow.tool },
  });
  await conversations.start(ref, "One.");
  await slow.reached;
  const first = await conversations.start(ref, "Two.", { messageId: "two" });
  expect(await conversations.start(ref, "Two.", { messageId: "two" })).toEqual(first);
  slow.release();
  expect((await conversations.result(ref)).text).toBe("Both.");
  expect(model.requests[1].messages.map(({ role }) => role)).toEqual([
    "user",
    "assistant",
    "tool",
    "user",
  ]);
});

it("messages that race the end of the workflow are all answered", async ({ open, expect }) => {
  const script = ({ messages }) => `Re: ${messages.at(-1).parts[0].text}`;
  const { ask } = await open({ script, policy: { pollMs: 1, stepsPerRun: 3 } });
  for (let turn = 0; turn < 12; turn++) expect((await ask(`${turn}`)).text).toBe(`Re: ${turn}`);
});

it.for([
  ["overloaded", 3],
  ["network", 3],
  ["auth", 1],
  ["quota", 1],
])(
  "a failure of kind %s gets %i tries, none of them the adapter's",
  async ([kind, tries], { open, expect }) => {
    let isBroken = true;
    const script = () => (isBroken ? new ModelError("No.", { kind }) : "Back.");
    const { ask, model } = await open({
      script,
      model: { maxRetries: 5 },
      policy: { maxAttempts: 3 },
    });
    expect(await ask("Hi.")).toMatchObject({ reason: "failed", failure: { kind, message: "No." } });
    expect(model.requests).toHaveLength(tries);
    isBroken = false;
    expect((await ask("Again.")).text).toBe("Back.");
  },
);

it("a retry waits for as long as the provider asks", async ({ open, expect }) => {
  const times = [];
  const limited = new ModelError("Slow down.", { kind: "rate_limit", retryAfterMs: 4000 });
  const { ask } = await open({ script: () => (times.push(Date.now()) === 1 ? limited : "Done.") });
  expect((await ask("Hi.")).text).toBe("Done.");
  expect(times[1] - times[0]).toBeGreaterThan(3900);
});

it("one call's failure does not cost the result of the call beside it", async ({
  open,
  expect,
}) => {
  const [store, slow] = [memoryStore(), gate()];
  const append = (ref, position, event) => {
    if (event.type !== "result" || event.index !== 0) return store.append(ref, position, event);
    setTimeout(slow.release, 500);
    throw Object.assign(new Error("No room."), { code: "disk_full" });
  };
  const tools = { quick: toolOf(() => slow.reached), slow: slow.tool };
  const scene = await open({
    script: [calls("quick", "slow")],
    tools,
    store: { ...store, append },
    policy: { maxAttempts: 1 },
  });
  expect(await scene.ask("Go.")).toMatchObject({
    reason: "failed",
    failure: { code: "disk_full" },
  });
  expect(await resultsIn(scene)).toEqual(["released"]);
});

it.for(["the client", "Temporal"])(
  "a cancel by %s aborts the tool and ends the turn",
  async (by, { open, expect }) => {
    const slow = gate();
    const { conversations, ask } = await open({
      script: [calls("slow"), "Later."],
      tools: { slow: slow.tool },
    });
    await conversations.start(ref, "Go.");
    await slow.reached;
    await (by === "Temporal"
      ? (await conversations.handle(ref)).cancel()
      : conversations.cancel(ref));
    expect((await conversations.result(ref)).reason).toBe("aborted");
    expect((await ask("Something else.")).text).toBe("Later.");
    await slow.aborted;
    await conversations.cancel(ref);
    expect((await conversations.result(ref)).reason).toBe("stop");
  },
);

it("heartbeats keep a slow step with its worker", async ({ open, expect }) => {
  const slow = gate();
  const scene = await open({ script: [calls("slow"), "Done."], tools: { slow: slow.tool } });
  void slow.reached.then(() => setTimeout(slow.release, 7000));
  await scene.ask("Go.");
  expect(await resultsIn(scene)).toEqual(["released"]);
});

it("a step that never returns ends the turn", async ({ open, expect }) => {
  const policy = { stepTimeoutMs: 3000, maxAttempts: 1 };
  const { ask } = await open({ script: () => new Promise(() => {}), policy });
  expect(await ask("Go.")).toMatchObject({ reason: "failed", failure: { code: "step_timeout" } });
});

it("another worker repeats a safe call under the same key, and not an unsafe one", async ({
  open,
  expect,
}) => {
  const [safe, unsafe] = [gate({ repeatable: true }), gate()];
  const scene = await open({
    script: [calls("safe", "unsafe"), "Done."],
    tools: { safe: safe.tool, unsafe: unsafe.tool },
  });
  await scene.conversations.start(ref, "Go.");
  await Promise.all([safe.reached, unsafe.reached]);
  await scene.stopWorker();
  safe.release();
  await scene.addWorker();
  expect((await scene.conversations.result(ref)).text).toBe("Done.");
  const keys = [...safe.contexts, ...unsafe.contexts].map(({ idempotencyKey }) => idempotencyKey);
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2]);
  expect((await resultsIn(scene)).sort()).toEqual([expect.stringContaining("unknown"), "released"]);
});

it("a message that Temporal was not told of is reported, and can be resumed", async ({
  open,
  expect,
}) => {
  const { conversations, client } = await open({ script: ["Here."] });
  vi.spyOn(client.workflow, "signalWithStart").mockRejectedValueOnce(new Error("Unavailable"));
  await expect(conversations.result(ref)).rejects.toMatchObject({ code: "not_found" });
  await expect(conversations.start(ref, "Hi.")).rejects.toMatchObject({ code: "not_signalled" });
  await expect(conversations.result(ref)).rejects.toMatchObject({ code: "not_running" });
  await conversations.resume(ref);
  expect((await conversations.result(ref)).text).toBe("Here.");
});

it("the longest ids are accepted", async ({ open, expect }) => {
  const { conversations } = await open({ script: ["Yes."] });
  const long = { tenantId: "汉".repeat(400), conversationId: "'/\n😀".repeat(80) };
  await conversations.start(long, "Hi.");
  expect((await conversations.result(long)).text).toBe("Yes.");
});

it("a wait for approval holds no workflow, and the answer after it is typed", async ({
  open,
  expect,
}) => {
  const { conversations, agent } = await open({
    script: [calls("pay", "look"), "Not JSON.", '{"paid":false}'],
    tools: { pay: toolOf(() => "Paid."), look: toolOf(() => "seen") },
    approve: ({ name }) => name === "look" || PENDING,
  });
  const output = { type: "object", properties: { paid: { type: "boolean" } } };
  await conversations.start(ref, "Pay.", { output });
  const { pending } = await conversations.result(ref);
  await (await conversations.handle(ref)).result();
  await conversations.decide(ref, pending[0].id, "Not today");
  expect((await conversations.result(ref)).output).toEqual({ paid: false });
  expect(await resultsIn({ agent })).toContain("The user refused this call: Not today");
});
