import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seededPicker } from "../scripts/corpus.js";
import { createMeter } from "./index.js";

const length = (text) => text.length;

function taught(sizes, server, meter = createMeter(length)) {
  for (const counted of sizes) meter.observe({ counted, reported: Math.round(server(counted)) });
  return meter;
}

function expectNear(actual, expected, share = 0.02) {
  expect(Math.abs(actual / expected - 1), `${actual} against ${expected}`).toBeLessThan(share);
}

const size = fc.integer({ min: 1, max: 2_000_000 });
const histories = fc.array(fc.record({ counted: size, reported: size }), { maxLength: 20 });
const GROWING = [2000, 5000, 9000, 20_000, 40_000];

test("starts from the ratio that it is given", () => {
  const meter = createMeter(length, { ratio: 1.1 });
  expect([meter.count("x".repeat(100)), meter.predict(100), meter.budget(110)]).toEqual([
    110, 110, 100,
  ]);
  expect(meter.count("")).toBe(0);
});

describe("whatever has been reported", () => {
  test("a report above the prediction is believed at once", () => {
    const property = fc.property(histories, (history) => {
      const meter = createMeter(length);
      for (const report of history) {
        meter.observe(report);
        expect(meter.predict(report.counted)).toBeGreaterThanOrEqual(report.reported);
      }
    });
    fc.assert(property, { numRuns: 500 });
  });

  test("the budget is the largest count that is predicted to fit", () => {
    const property = fc.property(histories, size, (history, limit) => {
      const meter = createMeter(length);
      history.forEach(meter.observe);
      const budget = meter.budget(limit);
      if (budget > 0) expect(meter.predict(budget)).toBeLessThanOrEqual(limit);
      expect(meter.predict(budget + 1)).toBeGreaterThan(limit);
    });
    fc.assert(property, { numRuns: 500 });
  });

  test("a meter restored at every step ends the same as one that ran on", () => {
    const property = fc.property(histories, (history) => {
      const running = createMeter(length);
      let saved = JSON.stringify(running.state());
      for (const report of history) {
        const restored = createMeter(length, { state: JSON.parse(saved) });
        for (const meter of [running, restored]) meter.observe(report);
        saved = JSON.stringify(restored.state());
      }
      expect(JSON.parse(saved)).toEqual(running.state());
    });
    fc.assert(property);
  });
});

describe("learning upward", () => {
  test("one report of four times the count quarters the budget", () => {
    expect(taught([1500], (n) => 4 * n).budget(8000)).toBe(2000);
  });

  test("two small requests are enough too", () => {
    expectNear(taught([60, 150], (n) => 4 * n).budget(8000), 2000);
  });

  test("a long history does not slow it", () => {
    const meter = taught(
      [10_000],
      (n) => 4 * n,
      taught(GROWING, (n) => n),
    );
    expect(meter.budget(8000)).toBe(2000);
  });
});

describe("a fixed overhead", () => {
  const server = (n) => 1.3 * n + 3000;

  test("is told from the ratio by two reports, and left out of count", () => {
    const meter = taught([500, 2000], server);
    expectNear(meter.predict(100_000), server(100_000));
    expectNear(meter.count("x".repeat(1000)), 1300);
  });

  test("on a tiny first request is not taken for a huge ratio", () => {
    expect(taught([20], server).budget(100_000)).toBeGreaterThan(60_000);
    expect(taught([84], (n) => n + 441).predict(580)).toBeLessThan(1500);
  });

  test("is still right after a compaction", () => {
    expectNear(taught(GROWING, server).predict(1000), server(1000));
  });

  test("that first shows after a compaction is not taken for a ratio", () => {
    expectNear(taught([100_000, 101_000, 2000], server).predict(100_000), server(100_000));
  });

  test("that is added midway is learnt as the conversation goes on", () => {
    const meter = taught(
      [41_000, 44_000, 50_000],
      (n) => n + 12_000,
      taught(GROWING, (n) => n),
    );
    expectNear(meter.predict(10_000), 22_000);
  });
});

describe("a low report", () => {
  const server = (n) => 1.4 * n;
  const LATER = [42_000, 44_000, 47_000, 50_000, 54_000, 58_000];

  test.each([0, -1, NaN, Infinity, undefined, null])("of %s changes nothing", (reported) => {
    const meter = taught(GROWING, server);
    const before = meter.state();
    meter.observe({ counted: 1000, reported });
    meter.observe({ counted: reported, reported: 1000 });
    expect(meter.state()).toEqual(before);
  });

  test.each([
    ["all cached tokens", () => 900],
    ["a cached prefix", (n) => server(n) - 20_000],
    ["what the server cut off", () => 56_000],
  ])("that always leaves out %s is never believed", (_, report) => {
    expectNear(taught(LATER, report, taught(GROWING, server)).predict(60_000), server(60_000));
  });

  test("is not believed on the first request", () => {
    expect(taught([10_000], () => 6000).predict(10_000)).toBe(10_000);
  });

  test("is believed the third time running", () => {
    const meter = taught(LATER.slice(0, 2), (n) => 0.9 * n, taught(GROWING, server));
    expectNear(meter.predict(50_000), server(50_000));
    expectNear(taught([47_000], (n) => 0.9 * n, meter).predict(50_000), 45_000);
  });

  test("undoes one wild report within three steps", () => {
    const meter = taught([41_000], () => 900_000, taught(GROWING, server));
    expectNear(taught([1000, 1200, 1500], server, meter).predict(50_000), server(50_000));
  });
});

test.each([0.85, 1.5, 4])(
  "follows a noisy server of ratio %d through many compactions",
  (ratio) => {
    const pick = seededPicker(`noise ${ratio}`);
    const meter = createMeter(length);
    const sum = (parts, field) => parts.reduce((total, part) => total + part[field], 0);
    let parts = [{ counted: 1500, reported: 1500 * ratio }];
    for (let step = 0; step < 600; step++) {
      const added = 100 + pick(1500);
      parts.push({ counted: added, reported: Math.round(added * ratio * (0.85 + pick(30) / 100)) });
      if (sum(parts, "counted") > 50_000) parts = parts.slice(-8);
      const request = { counted: sum(parts, "counted"), reported: sum(parts, "reported") + 2500 };
      if (step >= 10) expectNear(meter.predict(request.counted), request.reported, 0.1);
      meter.observe(request);
    }
    expect(JSON.stringify(meter.state()).length).toBeLessThan(1000);
  },
);

describe("state", () => {
  const stored = JSON.parse(readFileSync(new URL("../fixtures/meter-v1.json", import.meta.url)));

  test("of version 1 opens", () => {
    const meter = createMeter(length, { ratio: 9, state: stored });
    expect(meter.predict(10_000)).toBe(15_400);
    expect(meter.state()).toEqual(stored);
  });

  test.each([
    [{ version: 2 }, "is from a newer release"],
    [{ ratio: null }, 'has no valid "ratio"'],
    [{ reports: [null] }, 'has no valid "reports"'],
  ])("with %j is refused", (change, message) => {
    expect(() => createMeter(length, { state: { ...stored, ...change } })).toThrow(
      expect.objectContaining({ code: "invalid_state", message: expect.stringContaining(message) }),
    );
  });
});

test("a few short and cheap messages do not make a long text look cheap", () => {
  const meter = createMeter((text) => text.length);
  for (let step = 0; step < 5; step++) {
    meter.observe({ counted: 856 + 38 * step, reported: 687 + 19 * step });
  }
  expect(meter.predict(10_000)).toBeGreaterThan(7500);
});
