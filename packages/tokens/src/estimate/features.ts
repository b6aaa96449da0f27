// The estimate is a logistic model of where tokens start. Each character has a few weights, whose sum
// gives the share of its greatest cost that it is expected to have. This file says which weights
// those are, for the counter and for the script that fits them:
// - a gram: the character with its neighbours
// - a pair: the character and the one before it, with all but ASCII in a few groups
// - a run: how long the letters, digits or spaces have gone on, and what comes before and after
// - a script: for all but ASCII
// - for letters, a moving average of how rare the pairs before it were

const LOWER = 0;
const UPPER = 1;
const DIGIT = 2;
const BLANK = 3;
const NEWLINE = 4;
const PUNCTUATION = 5;
const WIDE_LETTER = 6;
const WIDE_SYMBOL = 7;

const MAX_RUN = 12;
const GRAM_BITS = 13;
const WIDE_GRAM_BITS = 11;
const RARITY_BITS = 11;
const MAX_SCRIPTS = 64;

/** Where each table starts in the one list of weights. Grams come first. */
const WIDE_GRAMS = 1 << GRAM_BITS;
export const PAIRS = WIDE_GRAMS + (1 << WIDE_GRAM_BITS);
export const RUNS = PAIRS + 128 * 128;
export const RARITIES = RUNS + 512 * MAX_RUN;
export const SCRIPT_WEIGHTS = RARITIES + (1 << RARITY_BITS);
export const WEIGHT_COUNT = SCRIPT_WEIGHTS + 8 * MAX_SCRIPTS;

/** Weights are whole numbers of sixteenths. */
export const WEIGHT_UNIT = 16;
export const RARITY_STEP = 32;
/** Rarity is a moving average over about two to the power of this many characters. */
export const RARITY_SHIFT = 6;
/** Its bounds, so that a pair repeated many times cannot drown the other weights. */
export const MIN_RARITY = -16;
export const MAX_RARITY = 48;

/** What stands in for the neighbours that the first and the last character lack. */
export const BEFORE_TEXT = 0;
export const AFTER_TEXT = 0x0a;

/** A state is a run of one kind: its length so far, the kind of the run before it, and its own. */
export const START_STATE = (WIDE_SYMBOL << 3) | NEWLINE;

/** Where each script starts. Those in SYMBOL_SCRIPTS are not letters. */
// prettier-ignore
const SCRIPTS = [
  0, 0x80, 0xc0, 0x100, 0x180, 0x300, 0x370, 0x400, 0x430, 0x450, 0x460, 0x530, 0x590, 0x600, 0x670,
  0x700, 0x900, 0x980, 0xa00, 0xa80, 0xb00, 0xb80, 0xc00, 0xc80, 0xd00, 0xd80, 0xe00, 0xe80, 0xf00,
  0x1000, 0x10a0, 0x1100, 0x1200, 0x13a0, 0x1780, 0x1800, 0x1e00, 0x1f00, 0x2000, 0x2070, 0x2500,
  0x2600, 0x3000, 0x3040, 0x30a0, 0x3100, 0x4e00, 0xa000, 0xac00, 0xd800, 0xd83c, 0xd83f, 0xdc00,
  0xe000, 0xfe00, 0xff00, 0xfff0,
];
// prettier-ignore
const SYMBOL_SCRIPTS = [
  0x80, 0x2000, 0x2070, 0x2500, 0x2600, 0x3000, 0xd83c, 0xdc00, 0xe000, 0xfe00, 0xff00, 0xfff0,
];

/** The weight at `index` is stored as a multiple of this. */
export function stepOf(index: number): number {
  return index < PAIRS ? 10 : index < RARITIES ? 8 : index < SCRIPT_WEIGHTS ? RARITY_STEP : 2;
}

// A code unit's traits: its kind (3 bits), greatest cost in tokens (3), whether it feels rarity (1),
// its place in the table of pairs (7), and its script.

export function kindOf(traits: number): number {
  return traits & 7;
}

export function costOf(traits: number): number {
  return (traits >> 3) & 7;
}

/** 1 for a letter, whose cost depends on how rare the text before it is, and otherwise 0. */
export function feelsRarity(traits: number): number {
  return (traits >> 6) & 1;
}

function packTraits(kind: number, cost: number, place: number, script: number): number {
  const isLetter = kind === LOWER || kind === UPPER || kind === WIDE_LETTER;
  return kind | (cost << 3) | (Number(isLetter) << 6) | (place << 7) | (script << 14);
}

/** The traits of every UTF-16 code unit, given how many tokens each takes by itself. */
export function traitsTable(costs: Uint8Array): Int32Array {
  const traits = new Int32Array(0x10000);
  for (let code = 0; code < 128; code++) {
    const character = String.fromCharCode(code);
    const kind = [/[a-z]/, /[A-Z]/, /\d/, /[ \t]/, /[\r\n]/].findIndex((set) =>
      set.test(character),
    );
    const isControl = code < 32 && !"\t\n\r\x1b".includes(character);
    traits[code] = packTraits(kind < 0 ? PUNCTUATION : kind, 1, isControl ? 127 : code, 0);
  }
  for (let script = 1; script < SCRIPTS.length; script++) {
    const start = SCRIPTS[script]!;
    const isSymbol = SYMBOL_SCRIPTS.includes(start);
    const isLatin = (start >= 0xc0 && start < 0x370) || start === 0x1e00;
    const kind = isSymbol ? WIDE_SYMBOL : isLatin ? LOWER : WIDE_LETTER;
    // In the table of pairs, these borrow the places of control characters.
    const group = isSymbol ? 0 : isLatin ? 4 : start < 0x3000 ? 14 : 19;
    const byCost = [0, 1, 2, 3, 4].map((cost) => packTraits(kind, cost, group + cost, script));
    for (let code = start, end = SCRIPTS[script + 1] ?? 0x10000; code < end; code++) {
      traits[code] = byCost[costs[code]!]!;
    }
  }
  return traits;
}

export function nextState(state: number, next: number): number {
  const length = state >> 6;
  const before = (state >> 3) & 7;
  const kind = state & 7;
  if (next !== kind) return (kind << 3) | next;
  // Digits are cut in threes. Far into any other run, it no longer matters what came before.
  if (kind === DIGIT) return (((length + 1) % 3) << 6) | (DIGIT << 3) | kind;
  const origin = length < 4 || (kind === LOWER && before === BLANK) ? before : UPPER;
  return (Math.min(length + 1, MAX_RUN - 1) << 6) | (origin << 3) | kind;
}

/** `window` has the low bytes of a character and of its neighbours, the next one lowest. */
export function gramIndex(window: number): number {
  return Math.imul(window << 8, 0x9e3779b1) >>> (32 - GRAM_BITS);
}

function hashPair(before: number, code: number): number {
  return Math.imul((before << 16) | code, 0x9e3779b1);
}

/** In place of a gram, a character that is not ASCII has only the one before it. */
export function wideGramIndex(before: number, code: number): number {
  return WIDE_GRAMS + (hashPair(before, code) >>> (32 - WIDE_GRAM_BITS));
}

/** Some pairs tell of a language, or a jargon, whose words the vocabulary lacks. */
export function rarityIndex(before: number, code: number): number {
  return RARITIES + (hashPair(before, code) >>> (32 - RARITY_BITS));
}

export function pairIndex(traitsBefore: number, traits: number): number {
  return PAIRS + ((traitsBefore & (127 << 7)) | ((traits >> 7) & 127));
}

export function runIndex(state: number, nextKind: number): number {
  return RUNS + ((state << 3) | nextKind);
}

export function scriptIndex(traits: number): number {
  return SCRIPT_WEIGHTS + (((traits >> 14) << 3) | costOf(traits));
}
