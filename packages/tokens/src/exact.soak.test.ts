import { get_encoding } from "tiktoken";
import { describe, expect, test } from "vitest";
import { seededPicker, transcriptFiles } from "../scripts/corpus.js";
import * as cl100k from "../dist/cl100k.js";
import * as o200k from "../dist/o200k.js";
import { ATOMS } from "./test-support/text.js";

describe.each([
  { name: "o200k_base", ours: o200k, size: 199_998 },
  { name: "cl100k_base", ours: cl100k, size: 100_256 },
])("$name equals tiktoken", ({ name, ours, size }) => {
  const tiktoken = get_encoding(name);

  function expectSame(count, textAt) {
    const wrong = [];
    for (let index = 0; index < count; index++) {
      const text = textAt(index);
      if (`${ours.encode(text)}` !== `${tiktoken.encode_ordinary(text)}`) wrong.push(index);
    }
    expect(wrong.slice(0, 10)).toEqual([]);
  }

  test("on every code point, beside letters, digits, spaces and contractions", () => {
    const inContext = (c) => `a${c}'s A${c}b ${c}The1${c}234  ${c}.\nx'${c}e`;
    expectSame(0x110000 / 64, (block) =>
      Array.from({ length: 64 }, (_, at) => inContext(String.fromCodePoint(64 * block + at))).join(
        "",
      ),
    );
  }, 600_000);

  test("on the text of every token", () => expectSame(size, (token) => ours.decode([token])));

  test("on half a million random strings", () => {
    const pick = seededPicker(name);
    expectSame(500_000, () => Array.from({ length: 12 }, () => ATOMS[pick(ATOMS.length)]).join(""));
  });

  test("on the transcripts' files as they are stored", () => {
    const files = transcriptFiles(process.env.WINDROW_DATA);
    expectSame(files.length, (index) => files[index].text);
  });
});
