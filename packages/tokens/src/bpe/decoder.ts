import { invalidArgument, TokensError } from "../errors.js";
import { isContinuation } from "./utf8.js";
import type { Spellings } from "./vocabulary.js";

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

/** Tokens are spelled this many bytes at a time, or up to one token more. */
const CHUNK = 1 << 15;

export function createDecoder({ bytes: spellings, starts, lengths }: Spellings): Decoder {
  // Without ignoreBOM, a byte order mark at the start of the text would be dropped.
  const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
  const bytes = new Uint8Array(4 * CHUNK);
  const view = new DataView(bytes.buffer);
  let size = 0;

  /** Adds tokens to `bytes` until those are enough for a chunk, and gives the index of the next. */
  function spell(tokens: ArrayLike<number>, index: number): number {
    let at = size;
    for (; index < tokens.length && at < CHUNK; index++) {
      const token = tokens[index]!;
      const length = token >>> 0 === token ? lengths[token] : 0;
      if (!length) throw unknownToken(token, index, lengths.length);
      copyBytes(spellings, starts[token]!, length, view, at);
      at += length;
    }
    size = at;
    return index;
  }

  return (tokens) => {
    if (typeof tokens?.length !== "number") throw invalidArgument("tokens", "a list", tokens);
    let text = "";
    size = 0;
    for (let index = 0; index < tokens.length;) {
      index = spell(tokens, index);
      // A chunk's last character may go on in the next token, so it waits for the next chunk.
      const end = index < tokens.length ? lastCharacterStart(bytes, size) : size;
      text += utf8.decode(bytes.subarray(0, end));
      bytes.copyWithin(0, end, size);
      size -= end;
    }
    return text;
  };
}

function lastCharacterStart(bytes: Uint8Array, size: number): number {
  for (let at = size - 1; at >= size - 3; at--) if (!isContinuation(bytes[at]!)) return at;
  return size;
}

function unknownToken(token: number, index: number, tokens: number): TokensError {
  const reason = `is not a text token: those are 0 to ${tokens - 1}`;
  return new TokensError("unknown_token", `Token ${token} at index ${index} ${reason}.`);
}
