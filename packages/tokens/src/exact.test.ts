import fc from "fast-check";
import { get_encoding } from "tiktoken";
import { describe, expect, test } from "vitest";
import { seededPicker } from "../scripts/corpus.js";
import { SECTION } from "./bpe/scanner.js";
import * as cl100k from "./cl100k.js";
import * as o200k from "./o200k.js";
import { anyText, ATOMS } from "./test-support/text.js";

describe.each([
  { name: "o200k_base", ours: o200k, size: 199_998 },
  { name: "cl100k_base", ours: cl100k, size: 100_256 },
])("$name", ({ name, ours, size }) => {
  const tiktoken = get_encoding(name);

  function expectSame(text) {
    const expected = tiktoken.encode_ordinary(text);
    const tokens = ours.encode(text);
    const place = JSON.stringify(text.slice(0, 80));
    const firstWrong = tokens.findIndex((token, at) => token !== expected[at]);
    expect([firstWrong, tokens.length, ours.countTokens(text)], place).toEqual([
      -1,
      expected.length,
      expected.length,
    ]);
    expect(ours.decode(tokens) === text.toWellFormed(), place).toBe(true);
  }

  test("equals tiktoken on random text, and decodes back", () => {
    fc.assert(fc.property(anyText, expectSame), { numRuns: 2000 });
  });

  test("equals tiktoken on every short string of the characters that steer the cuts", () => {
    const steering = [..."aA中\u0301'sl1/! \t\n"];
    let texts = [""];
    const wrong = [];
    for (let length = 1; length <= 4; length++) {
      texts = texts.flatMap((text) => steering.map((character) => text + character));
      wrong.push(...texts.filter((t) => `${ours.encode(t)}` !== `${tiktoken.encode_ordinary(t)}`));
    }
    expect(wrong).toEqual([]);
  });

  test("equals tiktoken wherever a long text is divided into sections", () => {
    const pick = seededPicker(name);
    expectSame(Array.from({ length: 100_000 }, () => ATOMS[pick(ATOMS.length)]).join(""));
    for (const seam of [
      "😀😀",
      "we'll go",
      "we'rx",
      "\n    x",
      "\n \n  1",
      "中ABc 中AB.",
      "12345",
    ]) {
      for (let shift = 0; shift <= seam.length; shift++) {
        expectSame("ab ".repeat(SECTION).slice(0, SECTION - shift) + seam);
      }
    }
  });

  test.each(["a", "A", " ", "\n", "=", "中", "😀", "ab", " \t", "\u0301"])(
    "equals tiktoken on long runs of %j",
    (unit) => {
      for (const times of [127, 128, 129, 257, 1000, 4500]) expectSame(`x${unit.repeat(times)}y`);
    },
  );

  test("equals tiktoken on long pieces that do not repeat", () => {
    const pick = seededPicker(name);
    for (const alphabet of [
      "ab",
      "etaoins",
      "-=",
      "-------=*#",
      "       \t",
      "的一是不了人",
      "กานรเ",
    ]) {
      for (const length of [150, 400, 5000]) {
        expectSame(Array.from({ length }, () => alphabet[pick(alphabet.length)]).join(""));
      }
    }
  });

  test("counts a piece that is far larger than its buffers", () => {
    const tokens = ours.encode(`${"a".repeat(200_000)} b`);
    const [eight] = tiktoken.encode_ordinary("a".repeat(8));
    expect(tokens).toEqual([...Array(25_000).fill(eight), ...tiktoken.encode_ordinary(" b")]);
  });

  test("stays right when its cache fills and starts again", () => {
    const pick = seededPicker(name);
    const letter = () => String.fromCharCode(97 + pick(26));
    expectSame(
      Array.from({ length: 100_000 }, () => " " + [0, 0, 0, 0, 0].map(letter).join("")).join(""),
    );
  });

  test("treats the text of a special token as ordinary text", () => {
    expect(ours.encode("<|endoftext|>").length).toBeGreaterThan(1);
    expectSame("<|endoftext|>");
  });

  test("keeps a byte order mark, and tells NUL from the end of a piece", () => {
    for (const text of ["\ufeffa", "!", "!\0", "!\0\0", "\0", ""]) expectSame(text);
  });

  test("names a token that it cannot decode", () => {
    expect(ours.decode(new Uint32Array([size - 1]))).not.toBe("");
    for (const token of [size, -1, 1.5, NaN]) {
      expect(() => ours.decode([0, token])).toThrow(`Token ${token} at index 1`);
    }
    expect(() => ours.decode(7)).toThrow("tokens must be a list, not 7.");
  });

  test("refuses what is not text, and can be given to map", () => {
    expect(() => ours.countTokens(["a"])).toThrow("text must be a string, not an array.");
    expect(["a", "b c"].map(ours.countTokens)).toEqual([1, 2]);
  });
});
