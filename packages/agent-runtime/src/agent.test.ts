import { loadDefinitions } from "@windrow/definitions/node";
import { windrow } from "@windrow/messages";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createAgent, ModelError, tool, toolOutput } from "./index.js";
import {
  anyInput,
  call,
  eventsOf,
  gate,
  local,
  ofType,
  read,
  reading,
  resultsIn,
  textsIn,
} from "./test-support/helpers.js";

/** The results that the model is shown for one reply's calls. */
async function resultsFor(calls, options, reply = {}) {
  const model = scriptedModel([{ calls, ...reply }, "Done."]);
  expect((await createAgent({ model, ...options }).run("c", "Go")).text).toBe("Done.");
  return resultsIn(model.requests.at(-1));
}

describe("a run", () => {
  test("streams typed events, and can be awaited for the same result", async () => {
    const model = scriptedModel([{ reasoning: "Hm", ...call("read", { page: 1 }) }, "All done."]);
    const run = createAgent({ model, tools: { read } }).run("c", "Go");
    const events = await eventsOf(run);
    expect(events.map(({ type }) => type).join(" ")).toBe(
      "reasoning usage tool-call tool-result text text usage end",
    );
    const inputs = ofType(events, "usage").map(({ usage }) => usage.inputTokens);
    expect(await run).toMatchObject({
      reason: "stop",
      text: "All done.",
      usage: { inputTokens: inputs[0] + inputs[1] },
    });
    expect(events.at(-1)).toEqual({ type: "end", ...(await run) });
  });

  test("remembers earlier turns, within its tenant alone", async () => {
    const model = scriptedModel(["One", "Two", "Three"]);
    const agent = createAgent({ model });
    await agent.run({ tenantId: "a", conversationId: "c" }, "Secret");
    await agent.run({ tenantId: "a", conversationId: "c" }, "Again");
    await agent.run({ tenantId: "b", conversationId: "c" }, "Hello");
    expect(model.requests.slice(1).map(textsIn)).toEqual([["Secret", "One", "Again"], ["Hello"]]);
  });

  test("stops at the step limit, which a new message renews", async () => {
    const model = scriptedModel(reading(5));
    const agent = createAgent({ model, tools: { read }, maxSteps: 3 });
    expect(await agent.run("c", "Go")).toMatchObject({ reason: "step_limit" });
    expect(model.requests).toHaveLength(3);
    expect(await agent.run("c", "Go on")).toMatchObject({ reason: "stop", text: "Done." });
  });

  test.each([[""], [{ reasoning: "Only thought" }]])(
    "keeps the empty reply %j out of later requests",
    async (reply) => {
      const model = scriptedModel([reply, "Two"]);
      const agent = createAgent({ model });
      expect((await agent.run("c", "One")).text).toBe("");
      await agent.run("c", "Again");
      expect(textsIn(model.requests[1])).toEqual(["One", "Again"]);
    },
  );

  test("rejects with the model's error, and resumes from there", async () => {
    const error = new ModelError("No key", { kind: "auth" });
    const model = scriptedModel([error, error, "Back"]);
    const agent = createAgent({ model });
    await expect(agent.run("c", "Go")).rejects.toBe(error);
    await expect(eventsOf(agent.resume("c"))).rejects.toBe(error);
    expect((await agent.resume("c")).text).toBe("Back");
    expect((await agent.resume("c")).text).toBe("Back");
    expect(model.requests.map(textsIn)).toEqual([["Go"], ["Go"], ["Go"]]);
  });

  test("a second run joins the first, and its message waits for the open round", async () => {
    const held = gate();
    const model = scriptedModel([call("slow"), "Both done."]);
    const agent = createAgent({ model, tools: { slow: { input: anyInput, run: held.wait } } });
    const first = agent.run("c", "One");
    await held.reached;
    const second = agent.run("c", "Two");
    await expect.poll(async () => (await agent.history("c")).length).toBe(3);
    held.release("result");
    expect(ofType(await eventsOf(second), "end")).toMatchObject([{ text: "Both done." }]);
    expect((await first).text).toBe("Both done.");
    expect(model.requests.map(textsIn)).toEqual([["One"], ["One", "", "result", "Two"]]);
  });

  test("a message that comes during a model call follows the reply, and is answered", async () => {
    const held = gate();
    const model = scriptedModel((_, turn) => (turn === 0 ? held.wait() : "Second"));
    const agent = createAgent({ model });
    const run = agent.run("c", "One");
    await held.reached;
    await agent.send("c", "Two");
    held.release("First");
    expect((await run).text).toBe("Second");
    expect(textsIn(model.requests[1])).toEqual(["One", "First", "Two"]);
  });
});

describe("abort", () => {
  test("ends at once though a tool ignores it, and leaves a valid log", async () => {
    const [held, controller] = [gate(), new AbortController()];
    const model = scriptedModel([
      { calls: [{ name: "hang" }, { name: "read", input: { page: 1, lines: 1 } }] },
      "OK",
    ]);
    const agent = createAgent({
      model,
      tools: { read, hang: { input: anyInput, run: held.wait } },
    });
    const run = agent.run("c", "Go", { signal: controller.signal });
    for await (const event of run)
      if (event.type === "tool-result") await held.reached.then(() => controller.abort());
    expect((await run).reason).toBe("aborted");
    held.release("too late");
    await agent.run("c", "Again");
    expect(windrow.check(model.requests[1].messages)).toEqual([]);
    expect(resultsIn(model.requests[1])).toMatchObject([
      { output: expect.stringContaining("outcome is unknown"), isError: true },
      { output: expect.stringContaining("Line 0") },
    ]);
  });

  test("leaving the loop early aborts the run", async () => {
    const model = scriptedModel([call("hang")]);
    const agent = createAgent({ model, tools: { hang: { input: anyInput, run: gate().wait } } });
    for await (const event of agent.run("c", "Go")) if (event.type === "tool-call") break;
    expect((await agent.store.read(local("c"))).at(-1)).toMatchObject({
      type: "end",
      reason: "aborted",
    });
  });

  test("a signal that has already fired calls no model", async () => {
    const model = scriptedModel([]);
    const result = await createAgent({ model }).run("c", "Go", { signal: AbortSignal.abort() });
    expect([result.reason, model.requests]).toEqual(["aborted", []]);
  });
});

describe("tools", () => {
  test("run in parallel, and are shown in call order", async () => {
    const held = gate();
    const tools = {
      slow: { input: anyInput, run: held.wait },
      fast: { input: anyInput, run: () => (setTimeout(held.release, 5, "slow"), { fast: true }) },
    };
    const results = await resultsFor([{ name: "slow" }, { name: "fast" }], { tools });
    expect(results.map(({ output }) => output)).toEqual(["slow", '{"fast":true}']);
  });

  const loop = {};
  loop.loop = loop;
  const tools = {
    read,
    plain: tool({
      input: { type: "object", properties: { n: { type: "integer" } }, required: ["n"] },
      run: ({ n }) => n,
    }),
    throws: { input: anyInput, run: () => Promise.reject(new Error("Disk on fire")) },
    circular: { input: anyInput, run: () => loop },
    fails: { input: anyInput, run: () => toolOutput({ text: "Exit 1", isError: true }) },
  };
  test.each([
    ["read", { page: "one" }, /not valid[^]*expected number[^]*page/],
    ["read", '{"page":', /not JSON/],
    ["plain", { n: 1.5 }, /not valid/],
    ["recall", {}, /not valid[^]*query/],
    ["constructor", {}, /no tool constructor. Use: read, /],
    ["skill", { name: "x" }, /no tool skill/],
    ["throws", {}, /^Disk on fire$/],
    ["circular", {}, /circular/],
    ["fails", {}, /^Exit 1$/],
  ])("%s with %j is an error result", async (name, input, output) => {
    expect(await resultsFor([{ name, input }], { tools })).toMatchObject([
      { isError: true, output: expect.stringMatching(output) },
    ]);
  });

  test("a call in a reply that was cut off is not run", async () => {
    const results = await resultsFor(
      [{ name: "read", input: { page: 1 } }],
      { tools },
      { stopReason: "length" },
    );
    expect(results).toMatchObject([{ isError: true, output: expect.stringContaining("cut off") }]);
  });

  test("only true from the hook lets a call run", async () => {
    const ran = [];
    const act = tool({ input: z.object({ n: z.number() }), run: ({ n }) => void ran.push(n) });
    const approve = ({ input }) => {
      if (input.n === 4) throw new Error("Hook broke");
      return [true, false, "Ask Support", undefined][input.n];
    };
    const calls = [0, 1, 2, 3, 4].map((n) => ({ name: "act", input: { n } }));
    const results = await resultsFor(calls, { tools: { act }, approve });
    expect(ran).toEqual([0]);
    expect(results.map(({ output }) => output)).toEqual([
      "",
      "This call was refused.",
      "This call was refused: Ask Support",
      "This call was refused.",
      "Hook broke",
    ]);
  });
});

describe("bad input", () => {
  const model = scriptedModel([]);
  test.each([
    [{}, /options.model: must be a Model/],
    [{ model, maxSteps: 0 }, /options.maxSteps/],
    [{ model, maxStep: 3 }, /maxStep/],
    [{ model, tools: [read] }, /tools by name/],
    [{ model, tools: { recall: read, recall_history: read } }, /not recall_history/],
    [{ model, tools: { "a b": read } }, /tools.a b/],
    [{ model, tools: { a: { input: z.string(), run() {} } } }, /must describe an object/],
  ])("options %#", (options, message) => {
    expect(() => createAgent(options)).toThrow(message);
  });

  test.each([
    ["", "Hi", /conversationId: must not be blank/],
    [{ conversationId: "c" }, "Hi", /tenantId/],
    ["a\0", "Hi", /NUL/],
    ["c", " \n", /input: must not be blank/],
    ["c", undefined, /input: must be text/],
  ])("a run %#", async (conversation, input, message) => {
    const agent = createAgent({ model });
    await expect(agent.run(conversation, input)).rejects.toMatchObject({
      code: "invalid_input",
      message: expect.stringMatching(message),
    });
    await expect(agent.resume("c")).rejects.toThrow(/no conversation "c"/);
  });
});

test("a misspelt option is named in a warning, once, and the run goes on", async () => {
  const warnings = [];
  const agent = createAgent({
    model: scriptedModel(() => "Fine."),
    tools: { pay: { input: { type: "object" }, run() {}, repeatible: true } },
    definitions: { ...(await loadDefinitions({ project: false, home: false })), limitinline: true },
    compaction: { budgetratio: 0.5 },
    onWarning: (warning) => warnings.push(warning),
  });
  for (const id of ["a", "b"]) await agent.run(id, "Go", { ouptut: {}, plan: "pro" });
  await agent.resume("a", { detatch: true });
  expect(warnings.map((warning) => /options\.[\w.]+\w/.exec(warning)[0])).toEqual([
    "options.definitions.limitinline",
    "options.compaction.budgetratio",
    "options.tools.pay.repeatible",
    "options.ouptut",
    "options.detatch",
  ]);
});

test("attach, compact, import and perform each warn of an unknown option, and of no other", async () => {
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  const agent = createAgent({ model: scriptedModel(() => "Fine."), onWarning });
  const { signal } = new AbortController();
  await agent.import("a", [], { format: undefined, typo: 1 });
  await agent.send("a", "Go");
  const [step] = await agent.next("a");
  await agent.perform("a", step.id, { signal, maxRetries: 0, onEvent() {}, typo: 1 });
  await agent.compact("a", { instructions: "Be brief.", signal, typo: 1 });
  await agent.resume("a");
  for await (const event of agent.attach("a", { from: 0, signal, typo: 1 })) void event;
  expect(warnings).toEqual(
    ["format", "signal, maxRetries, onEvent", "instructions, signal", "from, signal"].map(
      (known) => `Windrow's agent has no options.typo. The options there are: ${known}.`,
    ),
  );
});

test("a turn that the provider pauses goes on, and summed usage is not taken for its size", async () => {
  const inner = scriptedModel(["Searching.", "Still searching.", "Found it."]);
  async function* stream(request) {
    for await (const event of inner.stream(request)) {
      if (event.type !== "finish" || inner.requests.length === 3) yield event;
      else {
        const usage = {
          ...event.usage,
          inputTokens: 90_000,
          requestTokens: event.usage.inputTokens,
        };
        yield { ...event, stopReason: "other", paused: true, usage };
      }
    }
  }
  const agent = createAgent({ model: { ...inner, stream } });
  expect(await agent.run("c", "Go")).toMatchObject({ reason: "stop", text: "Found it." });
  expect(textsIn(inner.requests[2])).toEqual(["Go", "Searching.", "Still searching."]);
  const log = await agent.store.read({ tenantId: "local", conversationId: "c" });
  expect(log.map(({ type }) => type)).toEqual(["user", "reply", "reply", "reply", "end"]);
});
