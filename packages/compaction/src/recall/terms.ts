// Text as search terms, in any script. A term is a hash, so a long history allocates no strings.

/** How a character makes terms. */
const SEPARATOR = 1;
/** An accent or a vowel point, which writers often leave out. */
const IGNORED = 2;
const LOWER = 3;
const UPPER = 4;
const DIGIT = 5;
/** Has a meaning alone and in pairs. */
const IDEOGRAPH = 6;
/** Written without spaces, or with particles joined on: matched in pairs. */
const SYLLABLE = 7;
/** The same, in a script with few letters: matched in threes. */
const JOINED = 8;

const KINDS: readonly (readonly [RegExp, number])[] = [
  [/(?=\p{M})[\p{sc=Inherited}\p{sc=Arabic}\p{sc=Hebrew}]|[\u00ad\u0640]/u, IGNORED],
  // Half of a surrogate pair is a rare ideograph or an emoji.
  [/[\p{sc=Han}\p{Cs}]/u, IDEOGRAPH],
  [/[^\p{L}\p{N}\p{M}]/u, SEPARATOR],
  [/[\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]/u, SYLLABLE],
  [/\p{N}/u, DIGIT],
  [/[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Arabic}\p{sc=Hebrew}]/u, JOINED],
  [/\p{Lu}/u, UPPER],
];

/** Words that start alike are taken for forms of one word. This needs no knowledge of the language. */
const STEM_LENGTH = 4;
const SEED = 0x811c9dc5 | 0;
const [STEM_MARK, LETTER_S, FIRST_HANGUL] = [0x2a, 0x73, 0xac00];

/** For each code unit met so far: its kind, above its plain lower-case form. */
const known = new Uint32Array(0x10000);

// Allocating for each passage would cost more than reading it, so these buffers are shared.
const BUFFER_LENGTH = 0x4000;
const bytes = new Uint8Array(BUFFER_LENGTH);
const units = new Uint16Array(BUFFER_LENGTH + 1);
let pool = new Int32Array(0);
let poolUsed = 0;
const encoder = new TextEncoder();

function describe(unit: number): number {
  const character = String.fromCharCode(unit);
  const kind = KINDS.find(([pattern]) => pattern.test(character))?.[1] ?? LOWER;
  const hasAccents = kind === LOWER || kind === UPPER || kind === JOINED;
  const plain = hasAccents ? character.normalize("NFD").toUpperCase().toLowerCase() : character;
  return (known[unit] = (kind << 16) | plain.charCodeAt(0));
}

function describeAt(text: Uint16Array, at: number): number {
  const unit = text[at] ?? 0;
  return known[unit] || describe(unit);
}

/** A step of FNV-1a. */
const mix = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193);

interface Output {
  terms: Int32Array;
  size: number;
}

function add(output: Output, hash: number): void {
  // Thirty bits stay a small integer in every engine.
  output.terms[output.size++] = hash >>> 2;
}

/** Adds a word and its stem, and the same for each part of a `camelCase` name. Returns its end. */
function addWord(text: Uint16Array, start: number, output: Output): number {
  let at = start;
  let whole = SEED;
  let entry = describeAt(text, at);
  let kind = entry >>> 16;
  for (;;) {
    let part = SEED;
    let stem = SEED;
    let length = 0;
    let lastKind = kind;
    do {
      if (kind !== IGNORED) {
        const code = entry & 0xffff;
        whole = mix(whole, code);
        part = mix(part, code);
        // Leaving out a fourth letter s gives "cats" the stem of "cat".
        if (++length < STEM_LENGTH || (length === STEM_LENGTH && code !== LETTER_S)) stem = part;
        lastKind = kind;
      }
      entry = describeAt(text, ++at);
      kind = entry >>> 16;
    } while (
      kind === LOWER ||
      kind === DIGIT ||
      kind === IGNORED ||
      (kind === UPPER && lastKind !== LOWER)
    );
    add(output, part);
    if (length > 2 && lastKind !== DIGIT) add(output, mix(stem, STEM_MARK));
    if (kind === UPPER) continue;
    if (whole !== part) add(output, whole);
    return at;
  }
}

/** Adds each ideograph and each pair of characters of Chinese, Japanese or Korean. Returns the end. */
function addPairs(text: Uint16Array, start: number, output: Output): number {
  for (let at = start, last = 0; ; at++) {
    const entry = describeAt(text, at);
    const kind = entry >>> 16;
    if (kind === IGNORED) continue;
    if (kind !== IDEOGRAPH && kind !== SYLLABLE) return at;
    const code = entry & 0xffff;
    if (last) add(output, mix(mix(SEED, last), code));
    // A Korean noun may be one syllable, with a particle joined on.
    if (kind === IDEOGRAPH || (!last && code >= FIRST_HANGUL)) add(output, mix(SEED, code));
    last = code;
  }
}

/** Adds each three letters in a row, or a shorter word as it is. Returns the end. */
function addTriples(text: Uint16Array, start: number, output: Output): number {
  for (let at = start, length = 0, last = 0, beforeLast = 0; ; at++) {
    const entry = describeAt(text, at);
    const kind = entry >>> 16;
    if (kind === IGNORED) continue;
    const pair = mix(mix(SEED, beforeLast), last);
    if (kind !== JOINED) {
      if (length < 3) add(output, pair);
      return at;
    }
    beforeLast = last;
    last = entry & 0xffff;
    if (++length >= 3) add(output, mix(pair, last));
  }
}

/** The text in NFKC, and then a separator. An array reads twice as fast as a string. */
function toCodeUnits(text: string): { plain: Uint16Array; length: number } {
  const { read, written } = encoder.encodeInto(text, bytes);
  const isAscii = read === text.length && written === read;
  const normal = isAscii ? text : text.normalize("NFKC");
  const { length } = normal;
  const plain = length < units.length ? units : new Uint16Array(length + 1);
  if (isAscii) plain.set(bytes.subarray(0, length));
  else for (let at = 0; at < length; at++) plain[at] = normal.charCodeAt(at);
  plain[length] = 0;
  return { plain, length };
}

/** The terms of `text`, in order. */
export function toTerms(text: string): Int32Array {
  const { plain, length } = toCodeUnits(text);
  const most = length * 2;
  if (poolUsed + most > pool.length) {
    pool = new Int32Array(Math.max(most, BUFFER_LENGTH));
    poolUsed = 0;
  }
  const start = poolUsed;
  const output = { terms: pool, size: start };
  for (let at = 0; at < length;) {
    const kind = describeAt(plain, at) >>> 16;
    if (kind < LOWER) at++;
    else if (kind <= DIGIT) at = addWord(plain, at, output);
    else at = (kind === JOINED ? addTriples : addPairs)(plain, at, output);
  }
  poolUsed = output.size;
  return pool.subarray(start, poolUsed);
}
