import { scriptedModel } from "@windrow/model-adapters/testing";
import { expect, test } from "vitest";
import { createAgent, ModelError } from "./index.js";
import { anyInput, call, eventsOf, gate, ofType, read } from "./test-support/helpers.js";

const said = (events) =>
  ofType(events, "text")
    .map(({ text }) => text)
    .join("");
const stored = (events) => events.filter(({ type }) => type !== "text" && type !== "end");

test("attaching at any event's position gives exactly what followed it", async () => {
  const script = (_, turn) =>
    turn < 60 ? { text: `Page ${turn}. `, ...call("read", { page: turn }) } : "Done.";
  const agent = createAgent({
    model: scriptedModel(script, { contextWindow: 20_000, actualWindow: 6000 }),
    summarizer: scriptedModel(() => "Pages were read."),
    tools: { read },
  });
  const live = await eventsOf(agent.run("c", "Go"));
  expect(new Set(stored(live).map(({ type }) => type)).size).toBe(5);
  for (const [at, { position }] of [[-1, { position: 0 }], ...live.entries()]) {
    if (position === undefined) continue;
    const [rest, again] = [
      live.slice(at + 1),
      await eventsOf(agent.attach("c", { from: position })),
    ];
    expect([stored(again), said(again)]).toEqual([stored(rest), said(rest)]);
    expect(again.at(-1)).toMatchObject(live.at(-1));
  }
});

test("a detached run outlives its reader, and one who attaches in mid-reply misses no word", async () => {
  const [midReply, inner] = [gate(), scriptedModel([call("read", { page: 1 }), "One two three."])];
  async function* stream(request) {
    for await (const event of inner.stream(request)) {
      if (event.text === "three.") await midReply.wait();
      yield event;
    }
  }
  const agent = createAgent({ model: { ...inner, stream }, tools: { read } });
  const run = agent.run("c", "Go", { detach: true });
  let from;
  for await (const event of run) if ((from = event.position)) break;
  await midReply.reached;

  const events = [];
  for await (const event of agent.attach("c", { from })) {
    events.push(event);
    if (event.text === "two ") midReply.release();
  }
  expect(events.map(({ type }) => type).join(" ")).toBe("tool-result text text text usage end");
  expect([said(events), (await run).reason]).toEqual(["One two three.", "stop"]);
});

test("a reader follows a run in another process, and its leaving stops nothing", async () => {
  const held = gate();
  const options = {
    model: scriptedModel([call("slow"), "Done."]),
    tools: { slow: { input: anyInput, run: held.wait } },
  };
  const runner = createAgent(options);
  const other = createAgent({ ...options, store: runner.store });
  const run = runner.run("c", "Go");
  await held.reached;
  for (const agent of [runner, other]) {
    const controller = new AbortController();
    async function leave() {
      for await (const { type } of agent.attach("c", { signal: controller.signal })) {
        if (type === "tool-call") controller.abort(new Error("Tab closed"));
      }
    }
    await expect(leave()).rejects.toThrow("Tab closed");
  }
  const events = [];
  for await (const event of other.attach("c")) {
    events.push(event);
    if (event.type === "tool-call") held.release("result");
  }
  expect([said(events), events.at(-1).reason, (await run).reason]).toEqual([
    "Done.",
    "stop",
    "stop",
  ]);
});

test("a detached run's failure reaches readers, present and later", async () => {
  const agent = createAgent({ model: scriptedModel([new ModelError("No key", { kind: "auth" })]) });
  const run = agent.run("c", "Go", { detach: true });
  const failed = [{ type: "end", reason: "failed", failure: { kind: "auth" } }];
  expect(await eventsOf(agent.attach("c"))).toMatchObject(failed);
  await expect(run).rejects.toThrow("No key");
  expect(await eventsOf(agent.attach("c"))).toMatchObject(failed);
});

test.each([
  [{}, /no conversation "c"/],
  [{ from: "3" }, /options.from/],
])("attaching with %j to nothing says so", async (options, message) => {
  const agent = createAgent({ model: scriptedModel([]) });
  await expect(eventsOf(agent.attach("c", options))).rejects.toThrow(message);
});
