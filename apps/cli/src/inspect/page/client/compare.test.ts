import fc from "fast-check";
import { expect, test } from "vitest";
import { compareTexts } from "./compare.js";

const NOTE = "[windrow v1: 40 characters clipped, ref w000000001]";
const without = (pieces, tag) =>
  pieces.map((piece) => (piece.tag === tag ? "" : piece.text)).join("");

test("it shows what was cut from the middle, around the lines that stayed", () => {
  const original = "the first line\nnoise one\nError: no such file\nnoise two\nthe last line";
  const pieces = compareTexts(
    original,
    `the first line\n${NOTE}\nError: no such file\nthe last line`,
  );
  const tagged = (tag) => pieces.filter((each) => each.tag === tag).map(({ text }) => text.trim());
  expect(tagged("del")).toEqual(["noise one", "noise two"]);
  expect(tagged("ins")).toEqual([NOTE]);
});

test("both texts can always be read out of the comparison", () => {
  const words = ["a line of some length", "another long line", "}", "\n", "\\n", " ", NOTE];
  const text = fc.array(fc.constantFrom(...words)).map((each) => each.join(""));
  const property = fc.property(text, text, (original, sent) => {
    const pieces = compareTexts(original, sent);
    expect([without(pieces, "ins"), without(pieces, "del")]).toEqual([original, sent]);
  });
  fc.assert(property, { numRuns: 500 });
});

test("of a numbered file that was sent without its numbers, only those are struck", () => {
  const pieces = compareTexts("  1→function run() {\n  2→\n  3→}\n", "function run() {\n\n}\n");
  const tagged = pieces.filter(({ tag }) => tag).map(({ tag, text }) => tag + text);
  expect(tagged).toEqual(["del  1→", "del  2→", "del  3→"]);
});
