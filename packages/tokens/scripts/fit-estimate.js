// Fits the model behind quickCount and safeCount, and writes src/estimate/table.ts. Run `pnpm fit`.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadVocabulary } from "../src/bpe/vocabulary.ts";
import * as model from "../src/estimate/features.ts";
import { costTable, packNumbers, packWeights } from "../src/estimate/table-format.ts";
import { PARENTS } from "../src/generated/o200k.ts";
import { countTokens, encode } from "../src/o200k.ts";
import { halves, seededPicker } from "./corpus.js";
import { extraText } from "./extra-text.js";

const RATE = 0.25;
/** The pull of a whole sample's error, beside that of each character's own. */
const SAMPLE_PULL = 6;
/** The pull of each weight towards zero. It makes the table smaller, and better on new text. */
const SPARSITY = 6;
const RARITY_SPARSITY = 0.6;
const FEATURES = 4;
const SAMPLE_SIZE = 1000;

const data =
  process.env.WINDROW_DATA ?? fileURLToPath(new URL("../../../../shared/data", import.meta.url));
const pick = seededPicker("fit");
const { lengths } = loadVocabulary(PARENTS);

function measureCosts() {
  const costs = Array.from({ length: 0x10000 }, (_, code) => {
    // The first of two surrogates stands for the whole character.
    if (code >= 0xd800 && code < 0xe000) return code < 0xdc00 ? 4 : 0;
    return countTokens(String.fromCharCode(code));
  });
  const blocks = Array.from({ length: 1024 }, (_, block) => {
    const others = costs.slice(64 * block, 64 * (block + 1)).filter((cost) => cost !== 1);
    return others.sort()[others.length >> 1] ?? 1;
  });
  const singles = [...costs.keys()].filter((code) => costs[code] === 1);
  return { blocks, gaps: singles.map((code, at) => code - (singles[at - 1] ?? 0)) };
}

const { blocks, gaps } = measureCosts();
const traitsOf = model.traitsTable(costTable(blocks, gaps));

/** How many tokens start in each code unit. */
function tokenStarts(text) {
  const unitOfByte = [];
  let unit = 0;
  for (const character of text) {
    for (let left = Buffer.byteLength(character); left > 0; left--) unitOfByte.push(unit);
    unit += character.length;
  }
  const starts = new Uint8Array(text.length);
  let byte = 0;
  for (const token of encode(text)) {
    starts[unitOfByte[byte]]++;
    byte += lengths[token];
  }
  return starts;
}

function toSample(text, weight) {
  const indexes = new Uint16Array(FEATURES * text.length);
  const rarities = new Uint16Array(text.length);
  const feels = new Uint8Array(text.length);
  const costs = new Uint8Array(text.length);
  const codeAt = (at) =>
    at < 0 ? model.BEFORE_TEXT : at < text.length ? text.charCodeAt(at) : model.AFTER_TEXT;
  let state = model.START_STATE;
  for (let at = 0; at < text.length; at++) {
    const [before, code, next] = [at - 1, at, at + 1].map(codeAt);
    const traits = traitsOf[code];
    const window = ((before & 255) << 16) | ((code & 255) << 8) | (next & 255);
    state = model.nextState(state, model.kindOf(traits));
    indexes[FEATURES * at] =
      code < 128 ? model.gramIndex(window) : model.wideGramIndex(before, code);
    indexes[FEATURES * at + 1] = model.pairIndex(traitsOf[before], traits);
    indexes[FEATURES * at + 2] = model.runIndex(state, model.kindOf(traitsOf[next]));
    indexes[FEATURES * at + 3] = model.scriptIndex(traits);
    rarities[at] = model.rarityIndex(before, code);
    feels[at] = model.feelsRarity(traits);
    costs[at] = model.costOf(traits);
  }
  return { indexes, rarities, feels, costs, starts: tokenStarts(text), weight };
}

function loadSamples() {
  const { fitted } = halves(data);
  const corpus = fitted.map(({ kind, text }) =>
    // A short file is often all that there is of its language.
    kind === "code" ? { text, weight: 0.4 } : { text, weight: (30_000 / text.length) ** 0.4 },
  );
  return [...corpus, ...extraText(data, fitted)]
    .flatMap(({ text, weight }) =>
      (text.match(new RegExp(`.{1,${SAMPLE_SIZE}}`, "gsu")) ?? []).map((part) => [
        pick(1e9),
        toSample(part, weight),
      ]),
    )
    .sort(([a], [b]) => a - b)
    .map(([, sample]) => sample);
}

const samples = loadSamples();
const weights = new Float64Array(model.WEIGHT_COUNT);
const squares = new Float64Array(model.WEIGHT_COUNT).fill(1);
const uses = new Float64Array(model.WEIGHT_COUNT);
for (const { indexes, rarities } of samples) {
  for (const list of [indexes, rarities]) for (const index of list) uses[index]++;
}

/** One step of AdaGrad. */
function descend(index, slope, rate) {
  squares[index] += slope * slope;
  const step = rate / Math.sqrt(squares[index]);
  const moved = weights[index] - step * slope;
  const sparsity =
    index < model.RARITIES ? SPARSITY : index < model.SCRIPT_WEIGHTS ? RARITY_SPARSITY : 0;
  weights[index] =
    Math.sign(moved) * Math.max(0, Math.abs(moved) - (step * sparsity) / uses[index]);
}

/** One pass over the samples, which changes the weights from `firstFree` on. */
function train(firstFree, rate) {
  const shares = new Float64Array(2 * SAMPLE_SIZE);
  // Past a bound, rarity keeps a little of its slope, so that it can come back.
  const leverage = new Float64Array(2 * SAMPLE_SIZE);
  const [lowest, highest] = [model.MIN_RARITY, model.MAX_RARITY].map((n) => n / model.WEIGHT_UNIT);
  const fresh = 2 ** -model.RARITY_SHIFT;
  for (const { indexes, rarities, feels, costs, starts, weight } of samples) {
    let expected = 0;
    let actual = 0;
    for (let at = 0, rarity = 0; at < costs.length; at++) {
      rarity += fresh * (weights[rarities[at]] - rarity);
      const bounded = Math.min(Math.max(rarity, lowest), highest);
      leverage[at] = bounded === rarity ? 1 : 0.1;
      let sum = feels[at] * bounded;
      for (let k = 0; k < FEATURES; k++) sum += weights[indexes[FEATURES * at + k]];
      shares[at] = 1 / (1 + Math.exp(-sum));
      expected += costs[at] * shares[at];
      actual += starts[at];
    }
    const pull = (SAMPLE_PULL * (expected - actual)) / (Math.max(expected, actual) + 10);
    // Backwards, since a pair's rarity bears on all that follows it.
    for (let at = costs.length - 1, later = 0; at >= 0; at--) {
      const share = shares[at];
      const slope = weight * (costs[at] * share * (1 + pull * (1 - share)) - starts[at]);
      for (let k = 0; k < FEATURES; k++) {
        const index = indexes[FEATURES * at + k];
        if (index >= firstFree) descend(index, slope, rate);
      }
      later += fresh * (feels[at] * leverage[at] * slope - later);
      if (rarities[at] >= firstFree) descend(rarities[at], later, 2 * rate);
    }
  }
}

const stepsOf = (index) => Math.round((weights[index] * model.WEIGHT_UNIT) / model.stepOf(index));

for (let pass = 0; pass < 8; pass++) train(0, RATE);
// The tables are rounded one at a time, and those that are left make up for it.
for (const end of [model.PAIRS, model.RARITIES, model.SCRIPT_WEIGHTS]) {
  for (let index = 0; index < end; index++) {
    weights[index] = (stepsOf(index) * model.stepOf(index)) / model.WEIGHT_UNIT;
  }
  train(end, RATE);
  train(end, RATE / 3);
}

const lists = {
  BLOCK_COSTS: packNumbers(blocks),
  SINGLE_GAPS: packNumbers(gaps),
  WEIGHTS: packWeights([...weights.keys()].map(stepsOf)),
};
const source = Object.entries(lists).map(
  ([name, packed]) => `export const ${name}: string =\n  ${JSON.stringify(packed)};\n`,
);
writeFileSync(
  new URL("../src/estimate/table.ts", import.meta.url),
  ["// Made by scripts/fit-estimate.js.\n", ...source].join("\n"),
);
console.log(`Fitted ${weights.length} weights on ${samples.length} samples.`);
