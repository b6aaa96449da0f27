// The estimate is a logistic model of where tokens start. Each character picks one weight from each
// of four tables, and their sum gives the share of its greatest cost that it is expected to have.
// This file says which weights those are, for the counter and for the script that fits them.

const LOWER = 0;
const UPPER = 1;
const DIGIT = 2;
const BLANK = 3;
const NEWLINE = 4;
const PUNCTUATION = 5;
const WIDE_LETTER = 6;
const WIDE_SYMBOL = 7;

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

const MAX_RUN = 12;
const STATES = 64 * MAX_RUN;
const GRAM_BITS = 13;
const WIDE_GRAM_BITS = 11;
const RARITY_BITS = 11;
/** How many characters of ASCII are still taken to be in the language of the last other one. */
export const SCRIPT_REACH = 60;

/** Rarity is a moving average over about two to the power of this many characters. */
export const RARITY_SHIFT = 6;
/** Its bounds, so that a pair repeated many times cannot drown the other weights. */
export const MIN_RARITY = -16;
export const MAX_RARITY = 48;

/** What stands in for the neighbours that the first and the last character lack. */
export const BEFORE_TEXT = "\0";
export const AFTER_TEXT = "\n";

/** Where each table starts in the one list of weights. */
export const GRAMS = 0;
const WIDE_GRAMS = GRAMS + (1 << GRAM_BITS);
export const PAIRS = WIDE_GRAMS + (1 << WIDE_GRAM_BITS);
export const RUNS = PAIRS + 128 * 128;
export const RARITIES = RUNS + 8 * STATES;
export const CONTEXTS = RARITIES + (1 << RARITY_BITS);
export const WEIGHT_COUNT = CONTEXTS + 8 * SCRIPTS.length;

/** Weights are in sixteenths, and those before CONTEXTS are stored in coarser steps. */
export const WEIGHT_UNIT = 16;
export function stepOf(index: number): number {
  return index < PAIRS ? 10 : index < RARITIES ? 8 : index < CONTEXTS ? 32 : 2;
}

// A code unit's traits are its kind (3 bits), symbol (7), greatest cost in tokens (3) and script.
export const kindOf = (traits: number): number => traits & 7;
const symbolOf = (traits: number): number => (traits >> 3) & 127;
export const costOf = (traits: number): number => (traits >> 10) & 7;
export const scriptOf = (traits: number): number => traits >> 13;

/** The traits of every UTF-16 code unit, given how many tokens each takes by itself. */
export function traitsTable(costs: Uint8Array): Int32Array {
  const traits = new Int32Array(0x10000);
  for (let code = 0; code < 128; code++) {
    const isControl = code < 32 && !"\t\n\r\x1b".includes(String.fromCharCode(code));
    traits[code] = asciiKind(code) | ((isControl ? 127 : code) << 3) | (1 << 10);
  }
  for (let script = 1; script < SCRIPTS.length; script++) {
    const start = SCRIPTS[script]!;
    const isSymbol = SYMBOL_SCRIPTS.includes(start);
    const isLatin = (start >= 0xc0 && start < 0x370) || start === 0x1e00;
    const kind = isSymbol ? WIDE_SYMBOL : isLatin ? LOWER : WIDE_LETTER;
    // In the table of pairs, these borrow the places of control characters.
    const group = isSymbol ? 0 : isLatin ? 4 : start < 0x3000 ? 14 : 19;
    for (let code = start, end = SCRIPTS[script + 1] ?? 0x10000; code < end; code++) {
      const cost = costs[code]!;
      traits[code] = kind | ((group + cost) << 3) | (cost << 10) | (script << 13);
    }
  }
  return traits;
}

function asciiKind(code: number): number {
  const character = String.fromCharCode(code);
  // In the order of the kinds.
  const kind = [/[a-z]/, /[A-Z]/, /\d/, /[ \t]/, /[\r\n]/].findIndex((set) => set.test(character));
  return kind < 0 ? PUNCTUATION : kind;
}

/** A state is a run of one kind: its length so far, the kind of the run before it, and its own. */
export const START_STATE = (WIDE_SYMBOL << 3) | NEWLINE;

/** The state that follows, at `state << 3 | kind`. */
export function transitionTable(): Uint16Array {
  return new Uint16Array(8 * STATES).map((_, index) => {
    const [length, before, kind, next] = [
      index >> 9,
      (index >> 6) & 7,
      (index >> 3) & 7,
      index & 7,
    ];
    if (next !== kind) return (kind << 3) | next;
    // Digits are cut in threes. Far into any other run, it no longer matters what came before.
    if (kind === DIGIT) return (((length + 1) % 3) << 6) | (DIGIT << 3) | kind;
    const origin = length < 4 || (kind === LOWER && before === BLANK) ? before : UPPER;
    return (Math.min(length + 1, MAX_RUN - 1) << 6) | (origin << 3) | kind;
  });
}

/** An ASCII character with both of its neighbours, or any other with the one before it. */
export function gramIndex(before: number, code: number, next: number): number {
  const pair = Math.imul((before << 16) | code, 0x9e3779b1);
  if (code >= 128) return WIDE_GRAMS + (pair >>> (32 - WIDE_GRAM_BITS));
  return GRAMS + (Math.imul(pair ^ next, 0x2c1b3c6d) >>> (32 - GRAM_BITS));
}

/** Pairs of characters that tell of a language, or a jargon, whose words the vocabulary lacks. */
export function rarityIndex(before: number, code: number): number {
  return RARITIES + (Math.imul((before << 16) | code, 0x9e3779b1) >>> (32 - RARITY_BITS));
}

/** 1 for the letters whose cost depends on the rarity of the text before them, and otherwise 0. */
export function feelsRarity(traits: number): number {
  return (((1 << LOWER) | (1 << UPPER) | (1 << WIDE_LETTER)) >> kindOf(traits)) & 1;
}

export function pairIndex(traitsBefore: number, traits: number): number {
  return PAIRS + ((symbolOf(traitsBefore) << 7) | symbolOf(traits));
}

export function runIndex(state: number, nextTraits: number): number {
  return RUNS + ((state << 3) | kindOf(nextTraits));
}

/** A character's own script and cost; for ASCII, its kind and the script that was last seen. */
export function contextIndex(traits: number, recentScript: number): number {
  const role = scriptOf(traits) > 0 ? 3 + costOf(traits) : Math.min(kindOf(traits), DIGIT);
  return CONTEXTS + ((recentScript << 3) | role);
}
