/**
 * Takes the place of the first byte of a U+FFFD that stands for a lone surrogate, where the two
 * must be told apart. No UTF-8 has this byte.
 */
export const SURROGATE_LEAD = 0xff;

export function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

/** The number of bytes in the character that starts with `lead`. */
export function characterSize(lead: number): number {
  return lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 || lead === SURROGATE_LEAD ? 3 : 4;
}

export function readCodePoint(bytes: Uint8Array, at: number): number {
  const lead = bytes[at]!;
  if (lead < 0x80) return lead;
  const second = bytes[at + 1]! & 63;
  if (lead < 0xe0) return ((lead & 31) << 6) | second;
  const two = (second << 6) | (bytes[at + 2]! & 63);
  if (lead < 0xf0) return ((lead & 15) << 12) | two;
  return lead === SURROGATE_LEAD ? 0xd800 : ((lead & 7) << 18) | (two << 6) | (bytes[at + 3]! & 63);
}
