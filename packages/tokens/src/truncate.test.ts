import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as cl100k from "./cl100k.js";
import { createMeter, estimateTokens, quickCount, safeCount, truncate } from "./index.js";
import * as o200k from "./o200k.js";
import { anyText } from "./test-support/text.js";

const length = (text) => text.length;
const COUNTERS = {
  o200k: o200k.countTokens,
  cl100k: cl100k.countTokens,
  quickCount,
  safeCount,
  estimateTokens,
  meter: createMeter(safeCount, { ratio: 1.5 }).count,
  "one that falls as well as rises": (text) => (text.length * 7) % 11,
};
const keeps = fc.constantFrom("head", "tail", "both");
const MARKER = "§§";

function boundaries(text) {
  return [...new Intl.Segmenter().segment(text)].map(({ index }) => index).concat(text.length);
}

describe.each(Object.entries(COUNTERS))("with %s", (_, count) => {
  test("never exceeds the budget, and cuts only between characters", () => {
    const texts = anyText.filter((text) => !text.includes("§"));
    const markers = fc.constantFrom(undefined, MARKER);
    const property = fc.property(texts, fc.nat(60), keeps, markers, (text, max, keep, marker) => {
      const result = truncate(text, max, { count, keep, marker: marker ?? "" });
      expect(count(result)).toBeLessThanOrEqual(max);
      if (count(text) <= max) return void expect(result).toBe(text);

      const kept = result.replace(MARKER, "");
      const cuts = boundaries(text);
      const heads = keep === "tail" ? [0] : keep === "head" ? [kept.length] : cuts;
      const isWhole = (head) => {
        const tail = text.length - (kept.length - head);
        const ends = text.slice(0, head) + text.slice(tail);
        return cuts.includes(head) && cuts.includes(tail) && ends === kept;
      };
      expect(heads.some(isWhole)).toBe(true);
    });
    fc.assert(property, { numRuns: 200 });
  });
});

test("keeps as much as fits of the end that is asked for", () => {
  const cut = (options) => truncate("0123456789", 5, { count: length, ...options });
  expect(cut({})).toBe("01234");
  expect(cut({ keep: "tail" })).toBe("56789");
  expect(cut({ keep: "both" })).toBe("01…89");
  expect(cut({ marker: ".." })).toBe("012..");
  expect(cut({ keep: "tail", marker: ".." })).toBe("..789");
});

test("finishes a word that fits although its first letters do not", () => {
  const text = "The harbour was quiet that morning, and nobody had yet noticed the missing boat.";
  expect(truncate(text, 6, { count: o200k.countTokens })).toBe(
    "The harbour was quiet that morning",
  );
});

test("leaves out a marker that does not fit", () => {
  expect(truncate("0123456789", 3, { count: length, marker: "[cut]" })).toBe("012");
});

test("keeps flags, families and CRLF whole", () => {
  expect(truncate("🇫🇷🇩🇪", 7, { count: length })).toBe("🇫🇷");
  expect(truncate("a👩‍👩‍👧b", 8, { count: length, keep: "tail" })).toBe("b");
  expect(truncate("a\r\nb", 2, { count: length })).toBe("a");
});

test("gives nothing for no budget, and everything for an endless one", () => {
  expect(truncate("text", 0)).toBe("");
  expect(truncate("text", -5)).toBe("");
  expect(truncate("text", Infinity)).toBe("text");
});

test.each(["head", "tail", "both"])("counts no more of a longer text when it keeps %s", (keep) => {
  const charactersCounted = (words) => {
    let total = 0;
    const count = (text) => ((total += text.length), o200k.countTokens(text));
    expect(o200k.countTokens(truncate("word ".repeat(words), 100, { count, keep }))).toBe(100);
    return total;
  };
  expect(charactersCounted(1_000_000)).toBe(charactersCounted(1000));
});

test("names a bad argument", () => {
  expect(() => truncate("text", NaN)).toThrow("maxTokens must be a number, not NaN.");
  expect(() => truncate("text", 1, { keep: "start" })).toThrow(/^keep must be .* not "start"/);
  expect(() => truncate(undefined, 1)).toThrow("text must be a string, not undefined.");
});
