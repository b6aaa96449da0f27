import fc from "fast-check";
import { expect, test } from "vitest";
import { countTokens } from "../o200k.js";
import { anyText } from "../test-support/text.js";
import { quickCount, safeCount } from "./estimate.js";
import { packWeights, unpackWeights } from "./table-format.js";

const numbered = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");

test("both are whole numbers, 0 only for no text, and safeCount is never the lower", () => {
  const property = fc.property(anyText, (text) => {
    const [quick, safe] = [quickCount(text), safeCount(text)];
    expect(Number.isInteger(quick) && Number.isInteger(safe)).toBe(true);
    expect(quick === 0).toBe(text === "");
    expect(safe).toBeGreaterThanOrEqual(quick);
  });
  fc.assert(property, { numRuns: 1000 });
});

test("a count does not depend on what was counted before", () => {
  const property = fc.property(anyText, anyText, (text, other) => {
    const first = quickCount(text);
    quickCount(other);
    expect(quickCount(text)).toBe(first);
  });
  fc.assert(property);
});

test.each([
  ["prose", "The harbour was quiet that morning, and nobody had yet noticed the missing boat. "],
  ["Chinese", "我们明天上午开会，讨论新版本的发布计划和测试结果。"],
  [
    "Python",
    numbered(40, (n) => `def step_${n}(self, value):\n    return self.items[${n}] + value`),
  ],
  [
    "Go",
    numbered(40, (n) => `\tif err := s.Write(ctx, buf[${n}:]); err != nil {\n\t\treturn err\n\t}`),
  ],
  ["a test run", numbered(40, (n) => `tests/test_api.py::test_case_${n} PASSED      [ ${n}%]`)],
  ["JSON", JSON.stringify(Array.from({ length: 60 }, (_, id) => ({ id, price: id * 1.37 })))],
  ["digits", "1234567890".repeat(500)],
])("%s is estimated within a quarter, and safely", (_, text) => {
  const exact = countTokens(text);
  expect(Math.abs(quickCount(text) / exact - 1)).toBeLessThan(0.25);
  expect(safeCount(text)).toBeGreaterThanOrEqual(exact);
});

test.each([..." \t\n-=.a0█😀龘\0", "\r\n", "ab", "ACGT", " the"])(
  "a long run of %j is not far under",
  (unit) => {
    const text = unit.repeat(10_000);
    expect(safeCount(text)).toBeGreaterThan(0.5 * countTokens(text));
  },
);

test("the weak spot that the README names gets no worse", () => {
  const ratio = (count, text) => count(text) / countTokens(text);
  const russian = "Сегодня мы обсудим план выпуска новой версии и результаты проверки. ";
  expect(ratio(safeCount, russian)).toBeGreaterThanOrEqual(1);
  expect(ratio(quickCount, russian)).toBeLessThan(1.6);
});

test("weights survive packing", () => {
  const weights = fc.array(
    fc.oneof(fc.constant(0), fc.constant(0), fc.integer({ min: -99, max: 99 })),
    { size: "medium" },
  );
  const roundTrip = (list) => [...unpackWeights(packWeights(list), list.length, () => 1)];
  fc.assert(fc.property(weights, (list) => void expect(roundTrip(list)).toEqual(list)));
  expect(roundTrip([...Array(17).fill(0), 1])).toEqual([...Array(17).fill(0), 1]);
});
