// The real vocabularies are tested in apps/bench, which installs them.
import { Tokenizer } from "@huggingface/tokenizers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TokensError } from "./errors.js";
import { fromTokenizerJson } from "./huggingface.js";
import { anyText } from "./test-support/text.js";
import { BYTE_LEVEL, byteLevelFile, fallbackFile, split } from "./test-support/tokenizer-json.js";

const WORDS = String.raw`(?i:'s|'t|'re|'ll)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const added_tokens = [
  { id: 1000, content: "<|end|>", special: true },
  { id: 1001, content: "<|end|>!", special: true },
  { id: 1002, content: "<left>", special: true, lstrip: true },
  { id: 1003, content: "<right>", special: true, rstrip: true },
  { id: 1004, content: "a e", normalized: true },
];
const text = fc
  .array(
    fc.oneof(
      anyText,
      fc.constantFrom("the seal's well", "street,    ", "<|end|", "!", " ", "\n", "1990", "😀😀"),
      fc.constantFrom(...added_tokens.map(({ content }) => content)),
    ),
    { maxLength: 5 },
  )
  .map((parts) => parts.join(""));

function without(file, token) {
  delete file.model.vocab[token];
  return file;
}

const sequence = (...normalizers) => ({ type: "Sequence", normalizers });

test.each(
  Object.entries({
    "a pattern and NFC": byteLevelFile([split(WORDS)], { normalizer: { type: "NFC" } }),
    "added tokens": byteLevelFile([split(WORDS)], { added_tokens, normalizer: { type: "NFKD" } }),
    "whole pieces": byteLevelFile([split(WORDS)], { model: { ignore_merges: true } }),
    "patterns in a row": byteLevelFile([
      split("\\p{N}{1,3}"),
      split("[一-龥ぁ-ん]+"),
      split("\\s+$|\\s?[A-Z]*?[a-z]+"),
    ]),
    "an inverted pattern": byteLevelFile([split("\\w+|\\p{Han}", "Removed", true)]),
    digits: byteLevelFile([{ type: "Digits", individual_digits: true }]),
    punctuation: byteLevelFile([{ type: "Punctuation", behavior: "Contiguous" }]),
    "ByteLevel's own pattern": byteLevelFile([], {
      pre_tokenizer: { ...BYTE_LEVEL, use_regex: true, add_prefix_space: true },
      normalizer: { type: "Lowercase" },
    }),
    "no cuts": byteLevelFile(),
    "a missing byte": without(byteLevelFile([split(WORDS)]), "Ā"),
    "byte fallback": fallbackFile({ added_tokens }),
    "a prepended space": fallbackFile({
      normalizer: sequence({ type: "Prepend", prepend: "▁" }, fallbackFile().normalizer),
    }),
    Metaspace: fallbackFile({
      added_tokens: added_tokens.slice(0, 2),
      normalizer: null,
      pre_tokenizer: { type: "Metaspace", replacement: "▁", prepend_scheme: "first", split: false },
    }),
  }),
)("equals @huggingface/tokenizers with %s", (_, file) => {
  const ours = fromTokenizerJson(file);
  const theirs = new Tokenizer(file, {});
  function expectSame(input) {
    const { ids } = theirs.encode(input, { add_special_tokens: false });
    expect([`${ours.encode(input)}`, ours.countTokens(input)]).toEqual([`${ids}`, ids.length]);
  }
  fc.assert(fc.property(text, expectSame), { numRuns: 120 });
  for (const unit of [" ", "😀", "the", "éß"]) expectSame(`x${unit.repeat(700)}y`);
});

test.each([byteLevelFile([split(WORDS)]), fallbackFile()])("decodes what it encodes", (file) => {
  const { encode, decode } = fromTokenizerJson({ ...file, added_tokens: added_tokens.slice(0, 2) });
  fc.assert(fc.property(text, (input) => decode(encode(input)) === input.toWellFormed()));
  // Long enough to be decoded in several chunks, which may end inside a character.
  const long = "𠀀한é".repeat(20_000);
  expect(decode(encode(long)) === long).toBe(true);
});

// @huggingface/tokenizers ignores these fields. The results are those of the format's documentation.
test.each([
  ["Isolated", ["one", "-", "two", "-", "-", "three"]],
  ["Removed", ["one", "two", "three"]],
  ["MergedWithPrevious", ["one-", "two-", "-", "three"]],
  ["MergedWithNext", ["one", "-two", "-", "-three"]],
  ["Contiguous", ["one", "-", "two", "--", "three"]],
])("splits with the behavior %s", (behavior, pieces) => {
  const file = byteLevelFile([split("-", behavior)], { model: { ignore_merges: true } });
  pieces.forEach((piece, at) => (file.model.vocab[piece] ??= 1000 + at));
  const { encode, decode } = fromTokenizerJson(file);
  expect(encode("one-two--three").map((token) => decode([token]))).toEqual(pieces);
});

test("merges tokens that are longer than its window", () => {
  const file = byteLevelFile();
  for (let run = "x"; run.length < 2048; run += run) {
    file.model.merges.push([run, run]);
    file.model.vocab[run + run] = 1000 + run.length;
  }
  const { encode, decode } = fromTokenizerJson(file);
  const lengths = encode("x".repeat(5 * 2048 + 1027)).map((token) => decode([token]).length);
  expect(lengths).toEqual([2048, 2048, 2048, 2048, 2048, 1024, 2, 1]);
});

test("reads a million characters once, with patterns that would backtrack", () => {
  for (const pattern of ["(a+)+b", "\\s+$"]) {
    const { countTokens } = fromTokenizerJson(
      byteLevelFile([split(pattern)], { model: { merges: [] } }),
    );
    expect(countTokens(`${"a".repeat(5e5)}${" ".repeat(5e5)}!`)).toBe(1e6 + 1);
  }
});

function refusal(file) {
  try {
    fromTokenizerJson(file);
  } catch (error) {
    if (TokensError.isInstance(error)) return error;
    throw error;
  }
}

const withModel = (model) => byteLevelFile([], { model });
const nested = (depth) => (depth === 0 ? { type: "NFC" } : sequence(nested(depth - 1)));

test.each([
  ['model: the type "Unigram"', withModel({ type: "Unigram" })],
  ["model: dropout", withModel({ dropout: 0.1 })],
  ["model: end_of_word_suffix", withModel({ end_of_word_suffix: "</w>" })],
  ["neither byte_fallback nor", byteLevelFile([], { pre_tokenizer: null })],
  ["without the byte 0x00", without(withModel({ unk_token: "?" }), "Ā")],
  ["without the byte 0xF0", without(fallbackFile(), "<0xF0>")],
  ['normalizer: the type "Precompiled"', fallbackFile({ normalizer: { type: "Precompiled" } })],
  ['pretokenizers[0]: the type "Whitespace"', byteLevelFile([{ type: "Whitespace" }])],
  ["Digits after ByteLevel", byteLevelFile([BYTE_LEVEL, { type: "Digits" }])],
  ['decoder: the type "WordPiece"', fallbackFile({ decoder: { type: "WordPiece" } })],
  ["single_word", fallbackFile({ added_tokens: [{ id: 1, content: "a", single_word: true }] })],
  ["(?<=…)", byteLevelFile([split("(?<=a)b")])],
  ["\\1", byteLevelFile([split("(a)\\1")])],
  ["so large a pattern", byteLevelFile([split("(a{999}){999}")])],
  ["nesting deeper than", byteLevelFile([split("(".repeat(2000))])],
  ["more than 32 steps", fallbackFile({ normalizer: nested(1000) })],
  ["model.merges: a list of more than", withModel({ merges: Array(5e6) })],
])("refuses what it does not support: %s", (part, file) => {
  expect(refusal(file)).toMatchObject({
    code: "unsupported_tokenizer",
    message: expect.stringContaining(part),
  });
});

test.each([
  ["must be the result of JSON.parse", "{}"],
  ["not a tokenizer.json", { bos_token: "<s>" }],
  ["model.vocab must be an object, but it is missing", withModel({ vocab: undefined })],
  ['model.vocab["a"] must be a whole number', withModel({ vocab: { a: 1e12 } })],
  ["model.merges[0] must be two tokens", withModel({ merges: ["ab"] })],
  ['model.merges[0] needs the token "qq"', withModel({ merges: ["q q"] })],
  ["not a valid regular expression", byteLevelFile([split("[a")])],
])("names the damage: %s", (cause, file) => {
  expect(refusal(file)).toMatchObject({
    code: "invalid_tokenizer",
    message: expect.stringContaining(cause),
  });
});

test("works or refuses, whichever value of a file is replaced", () => {
  const files = [
    byteLevelFile([split(WORDS)], { added_tokens, normalizer: sequence({ type: "NFC" }) }),
    fallbackFile({ added_tokens }),
  ];
  const steps = fc.array(fc.nat(), { minLength: 1, maxLength: 5, size: "max" });
  fc.assert(
    fc.property(fc.constantFrom(...files), steps, fc.jsonValue(), (original, path, value) => {
      const file = structuredClone(original);
      let [parent, key] = [{ file }, "file"];
      for (const step of path) {
        const keys = typeof parent[key] === "object" ? Object.keys(parent[key] ?? {}) : [];
        if (keys.length > 0) [parent, key] = [parent[key], keys[step % keys.length]];
      }
      parent[key] = value;
      if (refusal(file)) return;
      const { encode, decode } = fromTokenizerJson(file);
      expect(decode(encode("the seal 😀<|end|>"))).toBeTypeOf("string");
    }),
  );
});
