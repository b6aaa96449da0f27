import { TokensError } from "../errors.js";
import { BYTE_TOKENS, type Vocabulary } from "./vocabulary.js";

// Without ignoreBOM, a byte order mark at the start of the text would be dropped.
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

export function decodeTokens({ parents, lengths }: Vocabulary, tokens: ArrayLike<number>): string {
  let size = 0;
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index]!;
    if (!Number.isInteger(token) || token < 0 || token >= lengths.length) {
      throw new TokensError(
        "unknown_token",
        `Token ${token} at index ${index} is not a text token: those are 0 to ${lengths.length - 1}.`,
      );
    }
    size += lengths[token]!;
  }

  const bytes = new Uint8Array(size);
  let written = 0;
  function write(token: number): void {
    for (; token >= BYTE_TOKENS; token = parents[2 * token + 1]!) write(parents[2 * token]!);
    bytes[written++] = parents[2 * token]!;
  }
  for (let index = 0; index < tokens.length; index++) write(tokens[index]!);
  return utf8.decode(bytes);
}
