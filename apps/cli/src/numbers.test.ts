import { expect, it } from "vitest";
import { parseTokens } from "./numbers.js";

it.each([
  ["32000", 32_000],
  ["32k", 32_000],
  ["32K", 32_000],
  ["1,000,000", 1_000_000],
  ["32_000", 32_000],
  ["1.1k", 1100],
  ["1.5m", 1_500_000],
])("reads %s", (text, tokens) => expect(parseTokens(text)).toBe(tokens));

it.each(["", "0", "-1", "k", "32kb", "1,5k", "1,500k", "32.000", "0.0001k", "1e3"])(
  "refuses %j",
  (text) => {
    expect(() => parseTokens(text)).toThrow("whole number");
  },
);
