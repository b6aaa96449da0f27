// The estimate is a logistic model of where tokens start. Each character has a few weights, whose sum
// gives the share of its greatest cost that it is expected to have. This file says which weights
// those are, for the counter and for the script that fits them:
// - a gram: its symbol and both neighbours'. ASCII is its own symbol; all else shares a few
// - a pair: its symbol and the one before
// - a run: how long the letters, digits or spaces have gone on, and what came before them
// - beyond ASCII, its script, and the character itself with the one before
// - for a letter, a moving average of the rarity of earlier pairs, which tells of a
//   language or a jargon whose words the vocabulary lacks

const LOWER = 0;
const UPPER = 1;
const DIGIT = 2;
const BLANK = 3;
const NEWLINE = 4;
const PUNCTUATION = 5;
const WIDE_LETTER = 6;
const WIDE_SYMBOL = 7;

const MAX_RUN = 12;
export const STATES = 64 * MAX_RUN;

/** ASCII's symbols are its codes. Any other is one of these groups plus the character's cost. */
const LATIN_GROUP = 128;
const LETTER_GROUP = 132;
const EASTERN_GROUP = 136;
const SYMBOL_GROUP = 140;
export const SYMBOLS = 145;

/** Where each table starts in the one list of weights. Grams come first. */
export const WIDE_GRAMS = 8192;
export const WIDE_PAIRS = 2048;
export const PAIRS = WIDE_GRAMS + WIDE_PAIRS;
export const RUNS = PAIRS + SYMBOLS * SYMBOLS;
export const RARITIES = RUNS + STATES;
export const WIDE_RARITIES = RARITIES + 2048;
export const SCRIPT_WEIGHTS = WIDE_RARITIES + WIDE_PAIRS;
export const WEIGHT_COUNT = SCRIPT_WEIGHTS + 512;

/** Stands for the symbol after the last. */
export const AFTER_TEXT = 0x0a;

/** Weights are whole numbers of sixteenths, and a character's sum is within plus and minus MAX_SUM. */
export const WEIGHT_UNIT = 16;
export const MAX_SUM = 512;

/** After each block of characters, rarity keeps three quarters of itself and gains half the block's. */
export const BLOCK = 16;
/** Its bounds, so that a pair repeated many times cannot drown the other weights. */
export const MIN_RARITY = -16;
export const MAX_RARITY = 48;

/** A state is a run of one kind: its length so far, the kind of the run before it, and its own. */
export const START_STATE = (WIDE_SYMBOL << 3) | NEWLINE;

/** Where each script starts. Those in SYMBOL_SCRIPTS are not letters. */
// prettier-ignore
export const SCRIPTS = [
  0, 0x80, 0xc0, 0x100, 0x180, 0x300, 0x370, 0x400, 0x430, 0x450, 0x460, 0x530, 0x590, 0x600, 0x670,
  0x700, 0x900, 0x980, 0xa00, 0xa80, 0xb00, 0xb80, 0xc00, 0xc80, 0xd00, 0xd80, 0xe00, 0xe80, 0xf00,
  0x1000, 0x10a0, 0x1100, 0x1200, 0x13a0, 0x1780, 0x1800, 0x1e00, 0x1f00, 0x2000, 0x2070, 0x2500,
  0x2600, 0x3000, 0x3040, 0x30a0, 0x3100, 0x4e00, 0xa000, 0xac00, 0xd800, 0xd83c, 0xd83f,
  0xe000, 0xfe00, 0xff00, 0xfff0,
];
// prettier-ignore
const SYMBOL_SCRIPTS = [
  0x80, 0x2000, 0x2070, 0x2500, 0x2600, 0x3000, 0xd83c, 0xe000, 0xfe00, 0xff00, 0xfff0,
];

/** What one step of the stored weight at `index` is worth. */
export function stepOf(index: number): number {
  return index < PAIRS ? 10 : index < RARITIES ? 8 : index < SCRIPT_WEIGHTS ? 1 : 2;
}

/** A character beyond U+FFFF goes by the first of its two surrogates. */
export function unitOf(codePoint: number): number {
  return codePoint > 0xffff ? 0xd7c0 + (codePoint >> 10) : codePoint;
}

/** Calls `visit` for each code unit beyond ASCII, given how many tokens each takes by itself. */
export function forEachWide(
  costs: Uint8Array,
  visit: (unit: number, symbol: number, script: number) => void,
): void {
  for (let script = 1; script < SCRIPTS.length; script++) {
    const start = SCRIPTS[script]!;
    const isLatin = (start >= 0xc0 && start < 0x370) || start === 0x1e00;
    const letters = isLatin ? LATIN_GROUP : start < 0x3000 ? LETTER_GROUP : EASTERN_GROUP;
    const group = SYMBOL_SCRIPTS.includes(start) ? SYMBOL_GROUP : letters;
    for (let unit = start, end = SCRIPTS[script + 1] ?? 0x10000; unit < end; unit++) {
      visit(unit, group + costs[unit]!, script);
    }
  }
}

export function kindOf(symbol: number): number {
  if (symbol > SYMBOL_GROUP) return WIDE_SYMBOL;
  if (symbol > LATIN_GROUP) return symbol > LETTER_GROUP ? WIDE_LETTER : LOWER;
  const character = String.fromCharCode(symbol);
  // In the order of the kinds.
  const kind = [/[a-z]/, /[A-Z]/, /\d/, /[ \t]/, /[\r\n]/].findIndex((set) => set.test(character));
  return kind < 0 ? PUNCTUATION : kind;
}

export function feelsRarity(kind: number): boolean {
  return kind === LOWER || kind === UPPER || kind === WIDE_LETTER;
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

// A `pair` is two symbols, eight bits each, the later one lowest.

export function gramIndex(pair: number, next: number): number {
  return Math.imul((pair << 8) | next, 0x9e3779b1) >>> 19;
}

/** The place of two code units in both WIDE_GRAMS and WIDE_RARITIES. */
export function widePair(before: number, unit: number): number {
  return Math.imul((before << 16) | unit, 0x9e3779b1) >>> 21;
}

export function pairIndex(pair: number): number {
  return PAIRS + SYMBOLS * (pair >> 8) + (pair & 255);
}

export function rarityIndex(pair: number): number {
  return RARITIES + (Math.imul(pair, 0x9e3779b1) >>> 21);
}

export function scriptIndex(script: number, cost: number): number {
  return SCRIPT_WEIGHTS + 8 * script + cost;
}
