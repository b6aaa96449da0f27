import { expect, test } from "vitest";
import { quickCount, safeCount } from "../../dist/index.js";
import { countTokens } from "../../dist/o200k.js";
import { heldOutSamples, score } from "../../scripts/corpus.js";

const { kinds, agents } = heldOutSamples(process.env.WINDROW_DATA);
const all = [...kinds.values()].flat();
// Code is more than half of the samples and is the easiest, so the rest must pass without it too.
const withoutCode = [...kinds].flatMap(([kind, samples]) => (kind === "code" ? [] : samples));
const scored = (count, samples) => score(count, samples, samples.map(countTokens));

test.each([...kinds])("quickCount is within a fifth on %s", (_, samples) => {
  expect(scored(quickCount, samples).error).toBeLessThanOrEqual(0.2);
});

test.each([
  ["the held-out half", all],
  ["that half without code", withoutCode],
  ["the transcripts", agents.get("2,000-character samples")],
])("both estimates meet their targets on %s", (_, samples) => {
  const safe = scored(safeCount, samples);
  expect(scored(quickCount, samples).error).toBeLessThanOrEqual(0.07);
  expect(safe.under).toBeLessThanOrEqual(0.03);
  expect(safe.bias).toBeLessThanOrEqual(0.2);
});

test.each([...agents])("safeCount is rarely under on the transcripts' %s", (_, samples) => {
  expect(scored(safeCount, samples).under).toBeLessThanOrEqual(0.03);
});
