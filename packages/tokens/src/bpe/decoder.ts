import { invalidArgument, TokensError } from "../errors.js";
import { type Spellings } from "./vocabulary.js";

export type Decoder = (tokens: ArrayLike<number>) => string;

/** Copies eight bytes at a time, and so up to seven too many: both sides have room for that. */
export function copyBytes(
  from: DataView,
  start: number,
  length: number,
  to: DataView,
  at: number,
): void {
  for (let done = 0; done < length; done += 8) {
    to.setInt32(at + done, from.getInt32(start + done, true), true);
    to.setInt32(at + done + 4, from.getInt32(start + done + 4, true), true);
  }
}

function withRoom(size: number): DataView {
  return new DataView(new ArrayBuffer(size + 8));
}

export function createDecoder({ bytes: spellings, starts, lengths }: Spellings): Decoder {
  // Without ignoreBOM, a byte order mark at the start of the text would be dropped.
  const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

  return (tokens) => {
    if (typeof tokens?.length !== "number") throw invalidArgument("tokens", "a list", tokens);
    let size = 0;
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index]!;
      if (token >>> 0 !== token || !lengths[token]) {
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
      copyBytes(spellings, starts[token]!, lengths[token]!, bytes, at);
      at += lengths[token]!;
    }
    return utf8.decode(new Uint8Array(bytes.buffer, 0, size));
  };
}
