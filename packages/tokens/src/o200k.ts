import { createDecoder, type Decoder } from "./bpe/decoder.js";
import { createEncoder } from "./bpe/encoder.js";
import { o200kPattern } from "./bpe/patterns.js";
import { loadVocabulary, spellTokens } from "./bpe/packed.js";
import { PARENTS } from "./generated/o200k.js";

const vocabulary = loadVocabulary(PARENTS);
const encoder = createEncoder(vocabulary, o200kPattern());
let decoder: Decoder | undefined;

/** The exact number of o200k_base tokens in `text`. */
export function countTokens(text: string): number {
  return encoder(text);
}

/** The o200k_base tokens of `text`. Text that spells a special token is ordinary text. */
export function encode(text: string): number[] {
  const tokens: number[] = [];
  encoder(text, tokens);
  return tokens;
}

/** The text of o200k_base `tokens`. A character that they hold only part of becomes U+FFFD. */
export function decode(tokens: ArrayLike<number>): string {
  decoder ??= createDecoder(spellTokens(PARENTS, vocabulary));
  return decoder(tokens);
}
