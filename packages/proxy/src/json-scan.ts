// Finds where JSON values lie in UTF-8. Whether they are valid is for `JSON.parse` to say.

export const SIGN = {
  quote: 0x22,
  comma: 0x2c,
  colon: 0x3a,
  openList: 0x5b,
  backslash: 0x5c,
  closeList: 0x5d,
  openObject: 0x7b,
  closeObject: 0x7d,
};
const DEEPEST = 2000;

const isSpace = (byte: number | undefined): boolean =>
  byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;

export function skipSpace(bytes: Uint8Array, start: number): number {
  let at = start;
  while (isSpace(bytes[at])) at++;
  return at;
}

/** The offset after the value that begins at `start`. */
export function findValueEnd(bytes: Uint8Array, start: number): number {
  let depth = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === SIGN.quote) {
      at = findClosingQuote(bytes, at);
      if (depth === 0) return at + 1;
    } else if (byte === SIGN.openObject || byte === SIGN.openList) {
      if (++depth > DEEPEST) throw new RangeError("is too deep, with more than 2,000 levels");
    } else if (byte === SIGN.closeObject || byte === SIGN.closeList) {
      if (depth === 0) return at;
      if (--depth === 0) return at + 1;
    } else if (depth === 0 && (byte === SIGN.comma || isSpace(byte))) return at;
  }
  return bytes.length;
}

function findClosingQuote(bytes: Uint8Array, opening: number): number {
  let at = opening + 1;
  while (at < bytes.length && bytes[at] !== SIGN.quote) at += bytes[at] === SIGN.backslash ? 2 : 1;
  return at;
}
