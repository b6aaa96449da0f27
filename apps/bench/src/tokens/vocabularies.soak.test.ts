import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { fromTokenizerJson } from "@windrow/tokens/huggingface";
import { expect, test } from "vitest";
import { textFiles } from "../../../../packages/tokens/scripts/corpus.js";
import { tokenizerFile, VOCABULARIES } from "../../../../packages/tokens/scripts/vocabularies.js";

test.each(Object.keys(VOCABULARIES))(
  "%s equals @huggingface/tokenizers on all of the text, and decodes back",
  (family) => {
    const json = JSON.parse(readFileSync(tokenizerFile(family), "utf8"));
    const ours = fromTokenizerJson(json);
    const theirs = new Tokenizer(json, {});
    const files = textFiles(process.env.WINDROW_DATA);
    const wrong = files.filter(({ text }) => {
      const { ids } = theirs.encode(text, { add_special_tokens: false });
      return (
        `${ours.encode(text)}` !== `${ids}` ||
        ours.countTokens(text) !== ids.length ||
        ours.decode(ids) !== theirs.decode(ids, { clean_up_tokenization_spaces: false })
      );
    });
    expect(files.length).toBeGreaterThan(20);
    expect(wrong.map(({ name }) => name)).toEqual([]);
  },
  900_000,
);
