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
const [WORD_SEED, STEM_MARK, LETTER_S] = [0x811c9dc5 | 0, 0x2a, 0x73];

/** For each code unit met so far: its kind, above its plain lower-case form. */
let known: Uint32Array | undefined;

function describe(code: number): number {
  const character = String.fromCharCode(code);
  const kind = KINDS.find(([pattern]) => pattern.test(character))?.[1] ?? LOWER;
  const hasAccents = kind === LOWER || kind === UPPER || kind === JOINED;
  const plain = hasAccents ? character.normalize("NFD").toUpperCase().toLowerCase() : character;
  return (kind << 16) | plain.charCodeAt(0);
}

// Thirty bits stay a small integer in every engine.
const mix = (hash: number, code: number): number => {
  const product = Math.imul(hash ^ code, 0x9e3779b1);
  return (product ^ (product >>> 15)) & 0x3fffffff;
};

/**
 * The terms of `text`, in order: each word and its stem, also for the parts of a `camelCase` name,
 * and short runs of characters in scripts where spaces do not mark off words.
 */
export function toTerms(text: string): Int32Array {
  const table = (known ??= new Uint32Array(0x10000));
  const plain = `${text.normalize("NFKC")} `;
  const terms = new Int32Array(plain.length * 2);
  let size = 0;
  let [lastKind, last, beforeLast, length] = [SEPARATOR, 0, 0, 0];
  let [name, part, stem] = [WORD_SEED, WORD_SEED, WORD_SEED];

  for (let at = 0; at < plain.length; at++) {
    const unit = plain.charCodeAt(at);
    const entry = table[unit] || (table[unit] = describe(unit));
    const kind = entry >>> 16;
    const code = entry & 0xffff;
    if (kind === IGNORED) continue;
    const isInWord = kind >= LOWER && kind <= DIGIT;

    if (lastKind >= LOWER && lastKind <= DIGIT) {
      if (!isInWord || (kind === UPPER && lastKind === LOWER)) {
        terms[size++] = part;
        if (length > 2 && lastKind !== DIGIT) terms[size++] = mix(stem, STEM_MARK);
        if (!isInWord && name !== part) terms[size++] = name;
        part = stem = WORD_SEED;
        length = 0;
      }
    } else if (kind !== lastKind && (kind === JOINED || lastKind === JOINED || isInWord)) {
      // A word too short for a run of three is a term as it is.
      if (lastKind === JOINED && length < 3) terms[size++] = mix(mix(WORD_SEED, beforeLast), last);
      length = last = 0;
    }

    if (isInWord) {
      name = mix(name, code);
      part = mix(part, code);
      // Leaving out a fourth letter s gives "cats" the stem of "cat".
      if (++length < STEM_LENGTH || (length === STEM_LENGTH && code !== LETTER_S)) stem = part;
    } else {
      name = WORD_SEED;
      if (kind === JOINED) {
        if (++length >= 3) terms[size++] = mix(mix(mix(WORD_SEED, beforeLast), last), code);
      } else if (kind !== SEPARATOR) {
        const followsLike = lastKind === IDEOGRAPH || lastKind === SYLLABLE;
        const opensKoreanWord = !followsLike && code >= 0xac00;
        if (followsLike) terms[size++] = mix(mix(WORD_SEED, last), code);
        if (kind === IDEOGRAPH || opensKoreanWord) terms[size++] = mix(WORD_SEED, code);
      }
    }
    beforeLast = kind === lastKind ? last : 0;
    last = code;
    lastKind = kind;
  }
  return terms.slice(0, size);
}
