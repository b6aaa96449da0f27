import { windrow } from "@windrow/messages";
import { scriptedModel } from "@windrow/model-adapters/testing";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createAgent, memoryStore, ModelError, toolOutput } from "../index.js";
import { anyInput, call, prose, read, resultsIn, textsIn } from "../test-support/helpers.js";

const image = (name) => ({ type: "media", mediaType: "image/png", data: btoa(name) });
const giving = (output) => ({ shot: { input: anyInput, run: () => toolOutput(output) } });
const has = (request, name) => JSON.stringify(request.messages).includes(btoa(name));
const refusal = new ModelError("Cannot decode it", { kind: "invalid_request" });

describe("a malformed part", () => {
  const parts = [
    [{ ...image("a"), data: new Uint8Array(3) }, /data: must be base64/],
    [
      { type: "media", mediaType: "image/png", url: new URL("http://127.0.0.1/a") },
      /url: must be a string/,
    ],
    [{ type: "media", mediaType: "image/png" }, /must have data or a url/],
  ];

  test.each(parts)("from the user is refused before it is stored %#", async (part, message) => {
    const agent = createAgent({ model: scriptedModel([]) });
    await expect(agent.run("c", [part])).rejects.toThrow(message);
    expect(await agent.history("c")).toEqual([]);
  });

  test.each([
    ...parts.map(([part, message]) => [{ text: "", attachments: [part] }, message]),
    [{ text: 5 }, /text/],
  ])("from a tool is an error result %#", async (output, message) => {
    const model = scriptedModel([call("shot"), "Fine."]);
    await createAgent({ model, tools: giving(output) }).run("c", "Go");
    expect(resultsIn(model.requests[1])).toMatchObject([
      { isError: true, output: expect.stringMatching(message) },
    ]);
  });
});

test.each([1, 4])(
  "of more images than fit, from %i calls, the first are shown and the rest counted",
  async (count) => {
    const attachments = Array.from({ length: 60 }, (_, page) => image(`page ${page}`));
    const model = scriptedModel([{ calls: Array(count).fill({ name: "shot" }) }, "Fine."], {
      contextWindow: 32_000,
    });
    expect((await createAgent({ model, tools: giving({ attachments }) }).run("c", "Go")).text).toBe(
      "Fine.",
    );
    const results = resultsIn(model.requests.at(-1));
    expect(results[0].attachments[0]).toEqual(attachments[0]);
    for (const { attachments: shown, output } of results) {
      expect(output).toContain(`first ${shown.length} of 60`);
    }
  },
);

describe("an attachment that the provider refuses", () => {
  function setUp(isRefused) {
    const reply = (request) => (textsIn(request).at(-1) === "Shoot" ? call("shot") : "Fine.");
    const model = scriptedModel((request) => (isRefused(request) ? refusal : reply(request)));
    const tools = giving({ text: "The screen.", attachments: [image("screen")] });
    return { model, agent: createAgent({ model, tools }) };
  }

  test("gives way to a notice, once, and those that it took before stay", async () => {
    const { model, agent } = setUp((request) => has(request, "screen"));
    await agent.run("c", [image("photo")]);
    expect((await agent.run("c", "Shoot")).text).toBe("Fine.");
    await agent.run("c", "And?");
    expect(model.requests.filter((request) => has(request, "screen"))).toHaveLength(1);
    expect(has(model.requests.at(-1), "photo")).toBe(true);
    expect(resultsIn(model.requests.at(-1))[0].output).toMatch(/^The screen.*provider refused/s);
    expect(has({ messages: await agent.history("c") }, "screen")).toBe(true);
  });

  test("goes too where it was taken at first, as a link that has expired", async () => {
    let hasExpired = false;
    const { agent } = setUp((request) => hasExpired && has(request, "photo"));
    await agent.run("c", [image("photo")]);
    hasExpired = true;
    expect((await agent.run("c", "Shoot")).text).toBe("Fine.");
  });

  test("is kept where the refusal had another cause", async () => {
    let isBroken = true;
    const { model, agent } = setUp(() => isBroken);
    await expect(agent.run("c", [image("photo")])).rejects.toBe(refusal);
    isBroken = false;
    await agent.resume("c");
    expect(has(model.requests.at(-1), "photo")).toBe(true);
  });
});

test("after any faults, each request is valid and a healthy provider is answered", async () => {
  const WINDOW = 5000;
  const fault = fc.constantFrom(
    "none",
    "low",
    "high",
    "silent",
    "overflow",
    "tiny window",
    "cut",
    "down",
    "no summary",
  );
  const turn = fc.record({
    fault,
    lasts: fc.constantFrom(1, 2, 6),
    calls: fc.nat(4),
    lines: fc.constantFrom(1, 40, 120, 900),
    before: fc.constantFrom("nothing", "restart", "compact", "stop"),
  });

  await fc.assert(
    fc.asyncProperty(fc.array(turn, { minLength: 3, maxLength: 8 }), async (turns) => {
      let [now, faults, calls] = [turns[0], 0, 0];
      const inner = scriptedModel(
        () =>
          calls-- > 0 ? call("read", { page: calls, lines: now.lines }) : `Fine. ${prose(0, 10)}`,
        { contextWindow: WINDOW },
      );
      const overflow = (facts) =>
        new ModelError("Too long", { kind: "context_overflow", ...facts });
      let trueOverflows = 0;
      async function* stream(request) {
        expect(windrow.check(request.messages)).toEqual([]);
        const fault = faults-- > 0 ? now.fault : "none";
        if (fault === "overflow") throw overflow();
        if (fault === "tiny window") throw overflow({ limit: 200, requested: 4000 });
        if (fault === "down") throw new ModelError("Down", { kind: "server" });
        try {
          for await (const event of inner.stream(request)) {
            if (event.type !== "finish") continue;
            const scale = { low: 0.1, cut: 0.1, high: 30 }[fault] ?? 1;
            const usage = {
              ...event.usage,
              inputTokens: Math.ceil(event.usage.inputTokens * scale),
            };
            if (fault === "cut")
              throw overflow({ limit: usage.inputTokens, reply: { ...event, usage } });
            yield { ...event, usage: fault === "silent" ? undefined : usage };
          }
        } catch (error) {
          if (error.limit === WINDOW) trueOverflows++;
          throw error;
        }
      }
      const summarizer = scriptedModel(() =>
        now.fault === "no summary" ? new Error("Down") : "A summary.",
      );
      const options = {
        model: { ...inner, stream },
        summarizer,
        store: memoryStore(),
        tools: { read },
        system: prose("system", 60),
      };
      let agent = createAgent(options);

      for (now of turns) {
        [faults, calls] = [now.lasts, now.calls];
        if (now.before === "restart") agent = createAgent(options);
        if (now.before === "stop") await agent.stop("c");
        if (now.before === "compact") await agent.compact("c");
        await agent.run("c", prose("request", now.lines)).catch((error) => {
          if (!["overflow", "tiny window", "cut", "down"].includes(now.fault)) throw error;
          expect(["model_error", "context_too_small"]).toContain(error.code);
        });
      }
      [faults, calls] = [0, 0];
      expect(await agent.run("c", "Are you there?")).toMatchObject({ reason: "stop" });
      expect(textsIn(inner.requests.at(-1)).at(-1)).toBe("Are you there?");
      // Only a provider that reports too little, again and again, can lead a request to be too long.
      if (!turns.some(({ fault, lasts }) => fault === "low" && lasts > 1))
        expect(trueOverflows).toBe(0);
    }),
    { numRuns: 60 },
  );
});
