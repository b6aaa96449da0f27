// Fits the model behind quickCount and safeCount, and writes src/estimate/table.ts. Run `pnpm fit`.
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadVocabulary } from "../src/bpe/packed.ts";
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
const RARITY_SPARSITY = 20;
const RARITY_RATE = 1 / 16;
const FEATURES = 5;
/** A weight that stays zero, for the features that ASCII lacks. */
const NONE = model.scriptIndex(0, 0);
/** What src/estimate/model.ts does to rarity after each block, with shifts. */
const RARITY_DECAY = 0.75;
const RARITY_GAIN = 0.5;
/** Keeps a character's sum, with rarity and rounding, within MAX_SUM. */
const MAX_WEIGHT = 5.5;
const SAMPLE_SIZE = 1000;

const data =
  process.env.WINDROW_DATA ?? fileURLToPath(new URL("../../../../shared/data", import.meta.url));
const pick = seededPicker("fit");
const { lengths } = loadVocabulary(PARENTS);

function measureCosts() {
  const costs = Array.from({ length: 0x10000 }, (_, code) => {
    // The first of two surrogates stands for the whole character.
    if (code >= 0xd800 && code < 0xe000) return 4;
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
const costOf = costTable(blocks, gaps);
const characters = Array.from({ length: 128 }, (_, symbol) => ({ symbol, script: 0 }));
model.forEachWide(costOf, (unit, symbol, script) => (characters[unit] = { symbol, script }));
const kinds = Array.from({ length: model.SYMBOLS }, (_, symbol) => model.kindOf(symbol));

/** How many tokens start in each character. */
function tokenStarts(text, sizes) {
  const characterOfByte = sizes.flatMap((size, at) => Array(size).fill(at));
  const starts = new Uint8Array(sizes.length);
  let byte = 0;
  for (const token of encode(text)) {
    starts[characterOfByte[byte]]++;
    byte += lengths[token];
  }
  return starts;
}

/** The weights that src/estimate/model.ts would add up for each character, and the truth. */
function toSample(text, weight) {
  const points = [...text.toWellFormed()];
  const units = points.map((point) => model.unitOf(point.codePointAt(0)));
  const sizes = points.map((point) => Buffer.byteLength(point));
  const indexes = new Uint16Array(FEATURES * units.length);
  const rarityBlocks = [];
  const feels = new Uint8Array(units.length);
  const costs = Uint8Array.from(units, (unit) => costOf[unit]);
  let [state, pair] = [model.START_STATE, 0];
  units.forEach((unit, at) => {
    const { symbol, script } = characters[unit];
    const wide = model.widePair(units[at - 1] ?? 0, unit);
    state = model.nextState(state, kinds[symbol]);
    pair = ((pair << 8) | symbol) & 0xffff;
    const next = characters[units[at + 1] ?? model.AFTER_TEXT].symbol;
    feels[at] = model.feelsRarity(kinds[symbol]);
    const own = [model.scriptIndex(script, costs[at]), model.WIDE_GRAMS + wide];
    const common = [model.gramIndex(pair, next), model.pairIndex(pair), model.RUNS + state];
    indexes.set([...common, ...(unit < 128 ? [NONE, NONE] : own)], FEATURES * at);
    if (at % model.BLOCK === 0) rarityBlocks.push([]);
    rarityBlocks.at(-1).push(model.rarityIndex(pair));
    if (unit >= 128) rarityBlocks.at(-1).push(model.WIDE_RARITIES + wide);
  });
  return { indexes, rarityBlocks, feels, costs, starts: tokenStarts(text, sizes), weight };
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
for (const { indexes, rarityBlocks } of samples) {
  for (const list of [indexes, ...rarityBlocks]) for (const index of list) uses[index]++;
}

const isRarity = (index) => index >= model.RARITIES && index < model.SCRIPT_WEIGHTS;

/** One step of AdaGrad. */
function descend(index, slope, rate) {
  squares[index] += slope * slope;
  const step = rate / Math.sqrt(squares[index]);
  const moved = weights[index] - step * slope;
  const sparsity = isRarity(index) ? RARITY_SPARSITY : index < model.RUNS ? SPARSITY : 0.1;
  const size = Math.max(0, Math.abs(moved) - (step * sparsity) / uses[index]);
  weights[index] = Math.sign(moved) * Math.min(size, MAX_WEIGHT);
}

const shares = new Float64Array(2 * SAMPLE_SIZE);
const isBounded = [];
const [lowest, highest] = [model.MIN_RARITY, model.MAX_RARITY].map((n) => n / model.WEIGHT_UNIT);

/** Fills `shares` and `isBounded`, and gives the sample's relative error. */
function predict({ indexes, rarityBlocks, feels, costs, starts }) {
  let [expected, actual, rarity, at] = [0, 0, 0, 0];
  rarityBlocks.forEach((rarities, block) => {
    const felt = Math.min(Math.max(rarity, lowest), highest);
    isBounded[block] = felt !== rarity;
    for (const end = Math.min(at + model.BLOCK, costs.length); at < end; at++) {
      let sum = feels[at] * felt;
      for (let k = 0; k < FEATURES; k++) sum += weights[indexes[FEATURES * at + k]];
      shares[at] = 1 / (1 + Math.exp(-sum));
      expected += costs[at] * shares[at];
      actual += starts[at];
    }
    rarity *= RARITY_DECAY;
    for (const index of rarities) rarity += RARITY_GAIN * weights[index];
  });
  return (expected - actual) / (Math.max(expected, actual) + 10);
}

/** One pass over the samples, which changes the weights from `firstFree` on. */
function train(firstFree, rate) {
  for (const sample of samples) {
    const { indexes, rarityBlocks, feels, costs, starts, weight } = sample;
    const pull = SAMPLE_PULL * predict(sample);
    // Backwards, since a block's rarity bears on all that follows it.
    for (let block = rarityBlocks.length - 1, at = costs.length - 1, later = 0; at >= 0; block--) {
      for (const index of rarityBlocks[block]) {
        if (index >= firstFree) descend(index, RARITY_GAIN * later, RARITY_RATE * rate);
      }
      later *= RARITY_DECAY;
      for (; at >= block * model.BLOCK; at--) {
        const share = shares[at];
        const slope = weight * (costs[at] * share * (1 + pull * (1 - share)) - starts[at]);
        for (let k = 0; k < FEATURES; k++) {
          const index = indexes[FEATURES * at + k];
          if (index >= firstFree && index !== NONE) descend(index, slope, rate);
        }
        // Past a bound, rarity keeps a little of its slope, so that it can come back.
        later += feels[at] * slope * (isBounded[block] ? 0.1 : 1);
      }
    }
  }
}

const stepsOf = (index) => Math.round((weights[index] * model.WEIGHT_UNIT) / model.stepOf(index));

for (let pass = 0; pass < 8; pass++) train(0, RATE);
// The tables are rounded one at a time, and those that are left make up for it.
for (const end of [model.PAIRS, model.RUNS, model.RARITIES, model.SCRIPT_WEIGHTS]) {
  for (let index = 0; index < end; index++) {
    weights[index] = (stepsOf(index) * model.stepOf(index)) / model.WEIGHT_UNIT;
  }
  train(end, RATE);
  train(end, RATE / 8);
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
