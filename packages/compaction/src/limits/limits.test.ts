import { describe, expect, test } from "vitest";
import {
  ContextTooSmallError,
  countRequest,
  createCompactor,
  createLimits,
  InvalidInputError,
} from "../index.js";
import { assistant, busywork, count, filler, times, user } from "../test-support/build.js";

/** Limits that are stored and restored around every use. */
function stored(bounds, state) {
  return (method, ...input) => {
    const limits = createLimits(bounds, state);
    const result = limits[method](...input);
    state = JSON.parse(JSON.stringify(limits.state()));
    return result;
  };
}

const answer = (limits, counted, reported = counted) =>
  limits("reportUsage", { counted, reported });

test("the input's room is the least of the limit and of the window less the reply", () => {
  const bounds = { contextWindow: 10_000, maxOutputTokens: 2000 };
  expect(createLimits(bounds).room()).toEqual({
    budget: 7840,
    input: 7840,
    reply: 2000,
    window: 10_000,
  });
  expect(createLimits({ ...bounds, maxTokens: 5000 }).room().budget).toBe(5000);
  expect(createLimits({}).room().budget).toBe(Number.MAX_SAFE_INTEGER);
});

test("an estimate that reports have lowered keeps a margin under the limit", () => {
  const limits = stored({ maxTokens: 10_000 });
  for (const counted of [4000, 5000, 6000, 7000]) answer(limits, counted, counted * 0.8);
  const { budget } = limits("room");
  expect(budget).toBeGreaterThan(11_000);
  expect(limits("predict", budget)).toBeLessThanOrEqual(9800);
});

describe("a high report", () => {
  test.each([2, 4, 30])("of %i times the request changes nothing alone", (times) => {
    const limits = stored({ maxTokens: 32_000 });
    for (const counted of [5000, 6000, 7000]) answer(limits, counted);
    answer(limits, 8000, 8000 * times);
    expect(limits("room").budget).toBe(32_000);
    answer(limits, 9000);
    answer(limits, 10_000, 10_000 * times);
    expect(limits("room").budget).toBe(32_000);
  });

  test("is believed the second time running, by the milder of the two", () => {
    const limits = stored({ maxTokens: 32_000 });
    for (const [counted, ratio] of [
      [5000, 1],
      [6000, 9],
      [6500, 2],
    ])
      answer(limits, counted, counted * ratio);
    expect(limits("room").budget).toBe(16_000);
  });

  test("that leaves no room is dropped, so that the provider can be asked again", async () => {
    const options = { count, maxTokens: 10_000, system: filler(4000) };
    const compactor = createCompactor(options);
    const { receipt } = await compactor.prepare([user("Open?")]);
    compactor.reportUsage(receipt.tokensAfter * 4);
    const history = [user("Open?"), assistant("Yes."), user("On Sundays?")];
    const restored = createCompactor({ ...options, state: compactor.state() });
    expect((await restored.prepare(history)).messages).toEqual(history);
  });
});

describe("a server that cuts the prompt", () => {
  test.each([
    ["to its window", () => 4096],
    ["by whole messages", (step) => 4000 - (step % 3) * 150],
  ])("%s is warned of, and then gets requests that fit", async (_, cutTo) => {
    const compactor = createCompactor({ count, maxTokens: 28_000 });
    const history = [user("Go."), ...busywork(60)];
    const [sizes, warnings] = [[], []];
    for (let step = 0; step < 60; step++) {
      const { messages, receipt } = await compactor.prepare(history.slice(0, 2 * step + 1));
      sizes.push(countRequest(messages, { count }));
      warnings.push(...receipt.warnings);
      compactor.reportUsage(sizes.at(-1) > 4096 ? cutTo(step) : sizes.at(-1));
    }
    expect(warnings.join()).toMatch(/cuts prompts.*stay within \d+/);
    expect(sizes.filter((size) => size > 4096).length).toBeLessThan(8);
    expect(Math.max(...sizes.slice(25))).toBeLessThan(4096);
  });

  test.each([
    ["one report is low", (counted, step) => (step === 5 ? 2000 : counted)],
    ["cached tokens are always left out", (_, step) => 200 + (step % 2) * 300],
    ["a cached system prompt is left out", (counted) => counted - 18_000],
  ])("is not assumed where %s", (_, report) => {
    const limits = stored({ maxTokens: 100_000 });
    const sizes = times(30, (step) => 20_000 + 400 * step);
    const warnings = sizes.map((counted, step) => answer(limits, counted, report(counted, step)));
    expect(warnings.join()).toContain("may have cut the prompt");
    expect(limits("room").budget).toBeGreaterThanOrEqual(100_000);
  });

  test("is not suspected for a document that costs less than we guessed", () => {
    const limits = createLimits({ maxTokens: 100_000 });
    expect(limits.reportUsage({ counted: 30_000, text: 900, reported: 3000 })).toBeUndefined();
  });

  test("is asked once more before an adapter's suspicion is believed", () => {
    const limits = stored({ contextWindow: 32_000, maxOutputTokens: 1000 });
    const overflow = { counted: 9000, limit: 4096, cut: true };
    expect([limits("reportOverflow", overflow), limits("room").window]).toEqual([true, 32_000]);
    expect([limits("reportOverflow", overflow), limits("room").window]).toEqual([true, 4096]);
  });
});

describe("an overflow", () => {
  const bounds = { contextWindow: 100_000, maxOutputTokens: 8000 };

  test("that states the window is believed for good, and the reply shrinks with it", () => {
    const limits = stored(bounds);
    limits("reportOverflow", { counted: 20_000, limit: 8000 });
    for (let step = 0; step < 500; step++) answer(limits, 3000);
    expect(limits("room")).toMatchObject({ window: 8000, reply: 2000, budget: 5880 });
  });

  test("that states less than the server has taken before is doubted after a while", () => {
    const limits = stored(bounds);
    answer(limits, 19_000);
    limits("reportOverflow", { counted: 20_000, limit: 8000 });
    expect(limits("room").window).toBe(8000);
    for (let step = 0; step < 48; step++) answer(limits, 3000);
    expect(limits("room").window).toBe(100_000);
  });

  test.each([{}, { limit: 900 }])("of a small request, stating %j, must come twice", (stated) => {
    const limits = stored(bounds);
    answer(limits, 19_000);
    const { budget } = limits("room");
    expect(limits("reportOverflow", { counted: 1000, ...stated })).toBe(true);
    expect(limits("room").budget).toBe(budget);
    expect(limits("reportOverflow", { counted: 1000, ...stated })).toBe(true);
    expect(limits("room").budget).toBeLessThan(1000);
  });

  test("that states nothing is doubted after a while, and longer each time that it proves true", () => {
    const limits = stored(bounds);
    const spans = times(2, () => {
      limits("reportOverflow", { counted: 20_000 });
      let span = 0;
      for (; limits("room").budget < 20_000; span++) answer(limits, 3000);
      return span;
    });
    expect(spans).toEqual([48, 192]);
  });

  test("that states nothing does not cost the open request, however little room it leaves", async () => {
    const task = "Count the rows of every listing, and name the longest.";
    const history = [user("Hello."), assistant("Hello."), user(task), ...busywork(3, 100)];
    for (let tokens = 100; tokens <= 2000; tokens += 100) {
      const compactor = createCompactor({ count, maxTokens: 10_000, system: filler(tokens) });
      await compactor.prepare(history.slice(0, 5));
      compactor.reportOverflow();
      const { messages } = await compactor.prepare(history);
      expect(JSON.stringify(messages)).toContain(task);
    }
  });

  test("is not doubted at once when it came twice running", () => {
    const limits = stored(bounds);
    limits("reportOverflow", { counted: 1000 });
    expect(limits("dropGuess")).toBe(true);
    limits("reportOverflow", { counted: 1000 });
    expect([limits("dropGuess"), limits("room").budget]).toEqual([false, 850]);
  });

  test("is tried again four times, and then its false lead is dropped", () => {
    const limits = stored(bounds);
    const { budget } = limits("room");
    const verdicts = times(5, () => limits("reportOverflow", { counted: limits("room").budget }));
    expect(verdicts).toEqual([true, true, true, true, false]);
    expect(limits("room").budget).toBe(budget);
  });

  test("of a request that cannot shrink ends a retry loop, and the next turn asks again", async () => {
    const compactor = createCompactor({ count, maxTokens: 10_000, system: filler(4000) });
    let requests = 0;
    async function retryForEver() {
      for (; requests < 10; requests++) {
        await compactor.prepare([user("Hello.")]);
        compactor.reportOverflow({ limit: 2000 });
      }
    }
    await expect(retryForEver()).rejects.toThrow(ContextTooSmallError);
    expect(requests).toBe(2);
    expect((await compactor.prepare([user("Hello.")])).messages).toHaveLength(1);
  });

  test("teaches a window to a compactor that had none, and to the conversations that it seeds", async () => {
    const options = { count, maxTokens: Number.MAX_SAFE_INTEGER };
    const compactor = createCompactor(options);
    await compactor.prepare([user("Go."), ...busywork(40)], { maxOutputTokens: 1000 });
    expect(compactor.reportOverflow({ limit: 8000 })).toBe(true);
    const next = createCompactor({ ...options, state: compactor.learned() });
    const { receipt } = await next.prepare([user("Again."), ...busywork(40)], {
      maxOutputTokens: 3000,
    });
    expect(receipt).toMatchObject({ compacted: true, maxTokens: 4900, warnings: [] });
  });
});

test("the errors are recognised from another copy of the package", () => {
  const copied = (error) => Object.assign(new Error(error.message), { ...error });
  const small = new ContextTooSmallError(1, {
    system: 2,
    tools: 0,
    pins: 0,
    newestStep: 0,
    framing: 0,
  });
  const errors = [small, new InvalidInputError("No."), new Error("No.")].map(copied);
  expect(errors.map(ContextTooSmallError.isInstance)).toEqual([true, false, false]);
  expect(errors.map(InvalidInputError.isInstance)).toEqual([false, true, false]);
});

test("a probe that a large step took far past the limit costs one refusal", () => {
  const limits = createLimits({ contextWindow: 16_000, maxOutputTokens: 1000 });
  limits.reportOverflow({ counted: 7500 });
  for (let reply = 0; reply < 48; reply++) limits.reportUsage({ counted: 6200, reported: 6200 });
  expect(limits.room().budget).toBeGreaterThan(12_000);
  limits.reportOverflow({ counted: 12_000 });
  expect(limits.room().budget).toBeLessThan(7000);
  expect(limits.room().budget).toBeGreaterThan(5500);
});
