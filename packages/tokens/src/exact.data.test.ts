import { get_encoding } from "tiktoken";
import { describe, expect, test } from "vitest";
import { codeFiles, textFiles, transcriptFiles, transcriptStrings } from "../scripts/corpus.js";
// The built files: under the test runner's module wrappers, the sources are several times slower.
import * as cl100k from "../dist/cl100k.js";
import * as o200k from "../dist/o200k.js";

const data = process.env.WINDROW_DATA;
const corpora = {
  text: textFiles(data),
  code: codeFiles(),
  transcripts: transcriptFiles(data).map((file) => ({
    name: file.name,
    text: transcriptStrings(file).join("\n"),
  })),
};

describe.each([
  { name: "o200k_base", ours: o200k },
  { name: "cl100k_base", ours: cl100k },
])("$name", ({ name, ours }) => {
  const tiktoken = get_encoding(name);

  function isSame({ text }) {
    const expected = tiktoken.encode_ordinary(text);
    const tokens = ours.encode(text);
    return (
      tokens.length === expected.length &&
      tokens.every((token, at) => token === expected[at]) &&
      ours.countTokens(text) === expected.length &&
      ours.decode(tokens) === text.toWellFormed()
    );
  }

  test.each(Object.keys(corpora))("equals tiktoken on all of the %s, and decodes back", (kind) => {
    expect(corpora[kind].length).toBeGreaterThan(20);
    expect(corpora[kind].filter((file) => !isSame(file)).map((file) => file.name)).toEqual([]);
  });
});
