import { createDecoder } from "./bpe/decoder.js";
import { readAddedTokens } from "./huggingface/added-tokens.js";
import { readDecoder } from "./huggingface/decoder.js";
import { createEncoder } from "./huggingface/encoder.js";
import { invalid, readFields } from "./huggingface/file.js";
import { checkModel, readModel } from "./huggingface/model.js";
import { readNormalizer } from "./huggingface/normalizer.js";
import { readPreTokenizer } from "./huggingface/pre-tokenizer.js";

export interface Tokenizer {
  /** The exact number of tokens in `text`. */
  countTokens: (text: string) => number;
  /** The tokens of `text`, with no start or end token. Text that spells an added token is that token. */
  encode: (text: string) => number[];
  /** The text of `tokens`. A character that they hold only part of becomes U+FFFD. */
  decode: (tokens: ArrayLike<number>) => string;
}

/**
 * The tokenizer that a model's parsed `tokenizer.json` describes. It keeps no reference to `json`.
 * Throws a `TokensError` that names the part, if one is damaged or is not supported.
 */
export function fromTokenizerJson(json: unknown): Tokenizer {
  if (typeof json === "string") throw invalid("The tokenizer", "the result of JSON.parse", json);
  const file = readFields(json, "The tokenizer");
  const bpe = checkModel(file.model);
  const added = readAddedTokens(file.added_tokens);
  const normalize = readNormalizer(file.normalizer);
  const preTokenizer = readPreTokenizer(file.pre_tokenizer);
  const finishText = readDecoder(file.decoder);
  const model = readModel(bpe, preTokenizer.isByteLevel, added);
  const encoder = createEncoder(added, normalize, preTokenizer, model);
  const spell = createDecoder(model.spellings);

  return {
    countTokens: (text) => encoder(text),
    encode(text) {
      const tokens: number[] = [];
      encoder(text, tokens);
      return tokens;
    },
    decode: (tokens) => finishText(spell(tokens)),
  };
}
