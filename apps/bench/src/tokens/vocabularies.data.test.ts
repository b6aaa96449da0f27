// @windrow/tokens with real vocabularies, which only this package installs.
import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { safeCounter } from "@windrow/tokens/families";
import { fromTokenizerJson } from "@windrow/tokens/huggingface";
import fc from "fast-check";
import { expect, test } from "vitest";
import { familySamples, score, textFiles } from "../../../../packages/tokens/scripts/corpus.js";
import { tokenizerFile, VOCABULARIES } from "../../../../packages/tokens/scripts/vocabularies.js";
import { anyText } from "../../../../packages/tokens/src/test-support/text.js";

const data = process.env.WINDROW_DATA;
const NAMED = ["qwen", "llama", "deepseek", "gemma"];
const readFile = (family) => JSON.parse(readFileSync(tokenizerFile(family), "utf8"));

test.each(NAMED)("%s equals @huggingface/tokenizers", (family) => {
  const file = readFile(family);
  const ours = fromTokenizerJson(file);
  const theirs = new Tokenizer(file, {});
  function isSame(text) {
    const { ids } = theirs.encode(text, { add_special_tokens: false });
    return `${ours.encode(text)}` === `${ids}` && ours.countTokens(text) === ids.length;
  }

  const added = file.added_tokens.map(({ content }) => content);
  expect(added.filter((token) => !isSame(`${token} a ${token}${token}\n`))).toEqual([]);
  const parts = fc.array(fc.oneof(anyText, fc.constantFrom(...added)), { maxLength: 4 });
  fc.assert(
    fc.property(parts, (texts) => isSame(texts.join(""))),
    { numRuns: 500 },
  );
  // Theirs reads under 0.5 MB a second, so the soak suite has the whole files.
  const texts = textFiles(data).map(({ text }) => text.slice(0, 2000));
  expect(texts.length).toBeGreaterThan(20);
  expect(texts.filter((text) => !isSame(text))).toEqual([]);
});

const sets = familySamples(data);

test.each(NAMED)("the estimate for %s is rarely under, and not far over", (family) => {
  const ours = fromTokenizerJson(readFile(family));
  for (const [name, samples] of sets) {
    const some = name === "text" ? samples : samples.filter((_, at) => at % 4 === 0);
    const estimate = safeCounter(VOCABULARIES[family].model);
    const { under, bias } = score(estimate, some, some.map(ours.countTokens));
    expect(under, name).toBeLessThanOrEqual(0.03);
    expect(bias, name).toBeLessThanOrEqual(0.3);
  }
});
