import { invalidArgument, TokensError } from "../errors.js";
import { BYTE_TOKENS, type Vocabulary } from "./vocabulary.js";

export type Decoder = (tokens: ArrayLike<number>) => string;

/** Copies eight bytes at a time, and so up to seven too many: both sides have room for that. */
function copy(from: DataView, start: number, length: number, to: DataView, at: number): void {
  for (let done = 0; done < length; done += 8) {
    to.setInt32(at + done, from.getInt32(start + done, true), true);
    to.setInt32(at + done + 4, from.getInt32(start + done + 4, true), true);
  }
}

function withRoom(size: number): DataView {
  return new DataView(new ArrayBuffer(size + 8));
}

/** Spells out every token, which counting and encoding never need. */
export function createDecoder({ parents, lengths }: Vocabulary): Decoder {
  const spellings = withRoom(lengths.reduce((sum, length) => sum + length));
  const starts = new Int32Array(lengths.length);
  for (let token = 0, at = 0; token < lengths.length; at += lengths[token++]!) {
    const left = parents[2 * token]!;
    const right = parents[2 * token + 1]!;
    starts[token] = at;
    if (token < BYTE_TOKENS) {
      spellings.setUint8(at, left);
    } else {
      copy(spellings, starts[left]!, lengths[left]!, spellings, at);
      copy(spellings, starts[right]!, lengths[right]!, spellings, at + lengths[left]!);
    }
  }
  // Without ignoreBOM, a byte order mark at the start of the text would be dropped.
  const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

  return (tokens) => {
    if (typeof tokens?.length !== "number") throw invalidArgument("tokens", "a list", tokens);
    let size = 0;
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index]!;
      if (token >>> 0 !== token || token >= lengths.length) {
        throw new TokensError(
          "unknown_token",
          `Token ${token} at index ${index} is not a text token: those are 0 to ${lengths.length - 1}.`,
        );
      }
      size += lengths[token]!;
    }
    const bytes = withRoom(size);
    for (let index = 0, at = 0; index < tokens.length; index++) {
      const token = tokens[index]!;
      copy(spellings, starts[token]!, lengths[token]!, bytes, at);
      at += lengths[token]!;
    }
    return utf8.decode(new Uint8Array(bytes.buffer, 0, size));
  };
}
