import fc from "fast-check";
import { expect, test } from "vitest";
import { imageTokens } from "./index.js";

test.each([
  // The providers' worked examples.
  ["gpt-4o", 1024, 1024, 765],
  ["gpt-4o", 2048, 4096, 1105],
  ["openai-high", 1024, 1024, 1229],
  ["openai-high", 2048, 2048, 3000],
  ["openai-high", 4096, 512, 2458],
  ["claude-4.6", 200, 200, 64],
  ["claude-4.6", 1000, 1000, 1296],
  ["claude-4.6", 1920, 1080, 1560],
  ["claude-4.6", 3840, 2160, 1560],
  ["anthropic", 1920, 1080, 2691],
  ["anthropic", 3840, 2160, 4784],
  ["gemini-2", 960, 540, 1548],
  // Worked out from their formulas.
  ["gpt-4o", 100, 100, 255],
  ["gpt-4o-mini", 1024, 1024, 25_501],
  ["gpt-5", 1024, 1024, 630],
  ["gpt-4o-low", 4096, 8192, 85],
  ["gpt-4.1-mini", 1024, 1024, 1659],
  ["gpt-5.2", 4096, 4096, 7301],
  ["gpt-5.5", 4096, 4096, 12_000],
  ["openai", 4096, 4096, 19_661],
  ["gemini-2", 384, 384, 258],
  ["gemini", 960, 540, 1120],
  ["gemini-low", 960, 540, 280],
])("%s at %i × %i takes %i tokens", (family, width, height, tokens) => {
  expect(imageTokens({ width, height }, family)).toBe(tokens);
  expect(imageTokens({ width: height, height: width }, family)).toBe(tokens);
});

test("an image of any shape costs something, and no more than its family's most", () => {
  const side = fc.oneof(fc.integer({ min: 1, max: 9000 }), fc.integer({ min: 1, max: 1e7 }));
  const most = { "openai-high": 3000, "gpt-4o": 1445, anthropic: 4784, "claude-4.6": 1568 };
  fc.assert(
    fc.property(side, side, fc.constantFrom(...Object.keys(most)), (width, height, family) => {
      const tokens = imageTokens({ width, height }, family);
      return Number.isInteger(tokens) && tokens > 0 && tokens <= most[family];
    }),
    { numRuns: 1000 },
  );
});

test("names a bad size or family", () => {
  expect(() => imageTokens({ width: 10, height: 0 }, "openai")).toThrow(/^height must be a pos/);
  expect(() => imageTokens({ width: 1, height: 1 }, "toString")).toThrow(/one of openai, /);
});
