// Fits each family's estimate to its real vocabulary, and writes src/families/table.ts.
// Run it with `pnpm fit:families`, after `pnpm fit`: the estimates build on `safeCount`.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { countTokens as cl100k } from "../src/cl100k.ts";
import { safeCount } from "../src/estimate/estimate.ts";
import { createKindSum, KINDS } from "../src/families/kinds.ts";
import { fromTokenizerJson } from "../src/huggingface.ts";
import { familyHalves, samplesOf } from "./corpus.js";
import { extraText } from "./extra-text.js";
import { tokenizerFile, VOCABULARIES } from "./vocabularies.js";

/** The fit aims this far above the real count. */
const MARGIN = 1.16;
/** An error below the aim costs this many times as much as one above it. */
const UNDER_COST = 12;
/** Holds a weight near its default where there is little text to decide it. */
const STIFFNESS = 0.5;
const LEAST_WEIGHT = -0.2;

const data =
  process.env.WINDROW_DATA ?? fileURLToPath(new URL("../../../../shared/data", import.meta.url));
const { fitted } = familyHalves(data);
const kindSum = createKindSum();
const onlyKind = Array.from({ length: KINDS }, (_, kind) =>
  Int16Array.from({ length: KINDS }, (_, other) => Number(other === kind)),
);

// Code is most of the corpus, and would otherwise decide everything.
const corpus = fitted.map(({ kind, text }) => ({ text, weight: kind === "code" ? 0.3 : 1 }));
const extra = extraText(data, fitted).map(({ text, weight }) => ({ text, weight: weight / 4 }));
const samples = [...corpus, ...extra].flatMap(({ text: whole, weight }) =>
  (whole.length < 1000 ? [whole] : samplesOf(whole, 1000)).filter(Boolean).map((text) => ({
    text,
    weight: (weight * text.length) / 1000,
    features: [safeCount(text), ...onlyKind.map((weights) => kindSum(text, weights))],
  })),
);

/** Least squares of the relative error, one weight at a time. */
function fit(count) {
  const rows = samples.map(({ text, weight, features }) => {
    const aim = MARGIN * count(text);
    return { weight, features: features.map((n) => n / aim), error: features[0] / aim - 1 };
  });
  const defaults = [1, ...onlyKind.map(() => 0)];
  const weights = [...defaults];
  const users = weights.map((_, at) => rows.filter(({ features }) => features[at] > 0));
  for (let pass = 0; pass < 150; pass++) {
    users.forEach((used, at) => {
      let slope = STIFFNESS * (weights[at] - defaults[at]);
      let curve = STIFFNESS;
      for (const { weight, features, error } of used) {
        const cost = weight * features[at] * (error < 0 ? UNDER_COST : 1);
        slope += cost * error;
        curve += cost * features[at];
      }
      // No ASCII character lowers the estimate, or a long run of it would count for too little.
      const step = Math.max(-slope / curve, (isAscii[at] ? 0 : LEAST_WEIGHT) - weights[at]);
      weights[at] += step;
      for (const row of used) row.error += step * row.features[at];
    });
  }
  return weights.map((weight) => Math.round(1000 * weight));
}

const ascii = String.fromCharCode(...Array.from({ length: 256 }, (_, at) => at >> 1));
const isAscii = [false, ...onlyKind.map((weights) => kindSum(ascii, weights) > 0)];
const counters = Object.keys(VOCABULARIES).map((family) => [
  family,
  fromTokenizerJson(JSON.parse(readFileSync(tokenizerFile(family), "utf8"))).countTokens,
]);
const lines = [...counters, ["cl100k", cl100k]].map(
  ([family, count]) => `  ${family}: [${fit(count).join(", ")}],`,
);
writeFileSync(
  new URL("../src/families/table.ts", import.meta.url),
  [
    "// Made by scripts/fit-families.js.",
    "",
    "/** In thousandths: the multiple of `safeCount`, and then the weight of each kind of character. */",
    "// prettier-ignore",
    "export const WEIGHTS = {",
    ...lines,
    "};\n",
  ].join("\n"),
);
console.log(`Fitted ${lines.length} families on ${samples.length} samples.`);
