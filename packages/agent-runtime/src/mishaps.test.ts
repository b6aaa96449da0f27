// One conversation meets random mishaps, in any order. None may leave it stuck.
import { windrow } from "@windrow/messages";
import { scriptedModel } from "@windrow/model-adapters/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createAgent, memoryStore, ModelError, PENDING, toolOutput } from "./index.js";
import { anyInput, call, prose, textsIn } from "./test-support/helpers.js";

const WINDOW = 8000;
const REPORTS = { low: 0.1, high: 30, cut: 0.1 };
const overflow = (facts) => new ModelError("Too long", { kind: "context_overflow", ...facts });
const ERRORS = {
  overflow: () => overflow(),
  "tiny window": () => overflow({ limit: 200, requested: 4000 }),
  down: () => new ModelError("Down", { kind: "server" }),
};
/** These may fail the turn in which they strike. The others must not. */
const MAY_FAIL = ["cut", "crash", ...Object.keys(ERRORS)];

const image = (name) => ({ type: "media", mediaType: "image/png", data: btoa(name) });
const ATTACHMENTS = {
  none: [],
  image: [image("good")],
  "bad image": [image("bad")],
  "some images": Array(3).fill(image("good")),
  "many images": Array(30).fill(image("good")),
  "long file": [{ type: "media", mediaType: "text/plain", data: btoa(prose("file", 2000)) }],
};
const attached = fc.constantFrom("none", "some images", ...Object.keys(ATTACHMENTS));

const turn = fc.record({
  fault: fc.constantFrom("none", "low", "high", "silent", "no summary", ...MAY_FAIL),
  after: fc.nat(3),
  lasts: fc.constantFrom(1, 2, 6),
  calls: fc.nat(4),
  lines: fc.constantFrom(1, 40, 120, 900),
  fromUser: attached,
  fromTool: attached,
  approval: fc.constantFrom("at once", "given", "refused"),
  before: fc.constantFrom("nothing", "restart", "compact", "stop"),
});

/** The scripted model bills any file as an image. A real provider bills a text file by its length. */
function withFilesAsText({ messages, ...request }) {
  const read = (part) =>
    part.mediaType === "text/plain" ? { type: "text", text: atob(part.data) } : part;
  return {
    ...request,
    messages: messages.map((each) => ({ ...each, parts: each.parts.map(read) })),
  };
}

/** A provider, a store and a tool that misbehave as `now` says. */
function createWorld({ autoRecall, hasOwnSummarizer }) {
  const world = { now: {}, ticks: 0, calls: 0, overflows: 0, invalid: [], runs: [] };
  const strikes = () => {
    const { fault, after, lasts } = world.now;
    return world.ticks++ >= after && world.ticks <= after + lasts ? fault : "none";
  };
  const summary = () => (world.now.fault === "no summary" ? new Error("Down") : "A summary.");
  const isForSummary = ({ messages }) => /summar/i.test(textsIn({ messages: [messages.at(-1)] }));
  world.provider = scriptedModel(
    (request) => {
      if (JSON.stringify(request.messages).includes(`"${btoa("bad")}"`)) {
        return new ModelError("Cannot decode it", { kind: "invalid_request" });
      }
      if (isForSummary(request)) return summary();
      return world.calls-- > 0 ? call("fetch", { page: world.calls }) : `Fine. ${prose(0, 10)}`;
    },
    { contextWindow: WINDOW },
  );

  async function* stream(request) {
    world.invalid.push(...windrow.check(request.messages));
    const fault = world.now.fault === "crash" ? "none" : strikes();
    if (fault in ERRORS) throw ERRORS[fault]();
    try {
      for await (const event of world.provider.stream(withFilesAsText(request))) {
        if (event.type !== "finish") continue;
        const inputTokens = Math.ceil(event.usage.inputTokens * (REPORTS[fault] ?? 1));
        const reply = { ...event, usage: { ...event.usage, inputTokens } };
        if (fault === "cut") throw overflow({ limit: inputTokens, reply });
        yield fault === "silent" ? { ...reply, usage: undefined } : reply;
      }
    } catch (error) {
      if (error.limit === WINDOW) world.overflows++;
      throw error;
    }
  }

  const store = memoryStore();
  async function append(...given) {
    if (world.now.fault === "crash" && strikes() === "crash") throw new Error("Killed");
    return store.append(...given);
  }
  function run({ page }, { idempotencyKey }) {
    world.runs.push(idempotencyKey);
    const { lines, fromTool } = world.now;
    return toolOutput({ text: prose(page, lines ?? 1), attachments: ATTACHMENTS[fromTool] });
  }
  world.options = {
    model: { ...world.provider, stream },
    ...(hasOwnSummarizer && { summarizer: scriptedModel(summary) }),
    store: { ...store, append },
    tools: { fetch: { input: anyInput, run } },
    approve: () => (world.now.approval ?? "at once") === "at once" || PENDING,
    system: prose("system", 60),
    autoRecall,
  };
  return world;
}

async function play(agent, { before, lines, fromUser, approval }) {
  if (before === "stop") await agent.stop("c");
  if (before === "compact") await agent.compact("c");
  const input = [{ type: "text", text: prose("request", lines) }, ...ATTACHMENTS[fromUser]];
  await settle(agent, await agent.run("c", input), approval === "given");
}

async function settle(agent, result, decision) {
  while (result.pending) {
    await agent.decide("c", result.pending[0].id, decision);
    result = await agent.resume("c");
  }
  return result;
}

test("after any mishaps, each request is valid and a healthy provider is answered", async () => {
  const setUp = fc.record({ autoRecall: fc.boolean(), hasOwnSummarizer: fc.boolean() });
  const turns = fc.array(turn, { minLength: 1, maxLength: 8, size: "max" });
  await fc.assert(
    fc.asyncProperty(setUp, turns, async (setUp, turns) => {
      const world = createWorld(setUp);
      let agent = createAgent(world.options);
      for (const now of turns) {
        Object.assign(world, { now, ticks: 0, calls: now.calls });
        if (now.before === "restart") agent = createAgent(world.options);
        await play(agent, now).catch((error) => {
          const hasNoRoom = ["many images", "long file"].includes(now.fromUser);
          if (hasNoRoom && error.code === "context_too_small") return;
          if (!MAY_FAIL.includes(now.fault)) throw error;
          expect(error.code ?? error.message).toMatch(/^(model_error|context_too_small|Killed)$/);
        });
      }

      Object.assign(world, { now: {}, calls: 0 });
      const last = await settle(agent, await agent.run("c", "Are you there?"), true);
      expect(last.reason).toBe("stop");
      expect(textsIn(world.provider.requests.at(-1))).toContain("Are you there?");
      expect(world.invalid).toEqual([]);
      expect(new Set(world.runs).size).toBe(world.runs.length);
      // Only a provider that reports too little, again and again, can lead a request to be too long.
      if (!turns.some(({ fault, lasts }) => fault === "low" && lasts > 1)) {
        expect(world.overflows).toBe(0);
      }
    }),
    { numRuns: 30 },
  );
});
