import { InvalidArgumentError } from "commander";

const EXPONENTS: Record<string, number> = { "": 0, k: 3, m: 6 };

/** Reads 32000, 32,000, 32k or 1.5m. */
export function parseTokens(text: string): number {
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)[,_](?=\d{3}([,_]|$))/g, "");
  // With no suffix, "32.000" could be thirty-two or thirty-two thousand.
  const [, digits, suffix = ""] = /^(\d+|\d*\.\d+(?=[km]))([km])?$/.exec(plain) ?? [];
  const tokens = Number(`${digits}e${EXPONENTS[suffix]}`);
  if (Number.isSafeInteger(tokens) && tokens > 0) return tokens;
  throw new InvalidArgumentError("Give a whole number of tokens, such as 32000, 32k or 1m.");
}

export function formatNumber(value: number): string {
  return value.toLocaleString("en-US");
}

/** "1 file", "1,200 files". */
export function countOf(value: number, one: string, many = `${one}s`): string {
  return `${formatNumber(value)} ${value === 1 ? one : many}`;
}
