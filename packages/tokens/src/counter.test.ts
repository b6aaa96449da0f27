import { expect, test } from "vitest";
import { estimateTokens } from "./index.js";

test("estimateTokens is a token per four characters, times 1.3, each rounded up", () => {
  expect(["", "a", "abcde", "x".repeat(400)].map(estimateTokens)).toEqual([0, 2, 3, 130]);
});

test("estimateTokens puts the same margin on another base", () => {
  expect(estimateTokens("anything", () => 7)).toBe(10);
});
