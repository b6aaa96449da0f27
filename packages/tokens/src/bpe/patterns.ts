// tiktoken cuts text into pieces with a regular expression, and no token crosses a cut. Here each
// expression is a state machine that reads every character once. Where the expression would
// backtrack, the machine holds a cut, and confirms or forgets it when it has seen more.
import type { CharacterClass } from "./characters.js";

export interface Move {
  to: State;
  /** Notes this character's position as the first, second or third cut that is held. */
  hold?: number;
  /** How many of the held cuts become real. */
  confirm?: number;
}

/** What the piece so far is, as a function of the next character. */
export type State = (next: CharacterClass) => Move;

const isUpper = (next: CharacterClass): boolean => /^[A-Z]/.test(next);
const isLower = (next: CharacterClass): boolean => /^(lower|stmd|rv|l|e)$/.test(next);
const isSymbol = (next: CharacterClass): boolean => /^(symbol|apostrophe|slash|mark)$/.test(next);
const isSpace = (next: CharacterClass): boolean => next === "blank" || next === "space";

/** Confirms `held` cuts, and then makes `move` as if they had never been in doubt. */
function confirming(held: number, { to, hold, confirm = 0 }: Move): Move {
  return { to, confirm: held + confirm, ...(hold !== undefined && { hold: held + hold }) };
}

/** Makes each state of a family only once, so that the machine is finite. */
function oneEach<Key extends unknown[]>(make: (...key: Key) => State): (...key: Key) => State {
  const made: Record<string, State> = {};
  return (...key) => (made[key.join()] ??= make(...key));
}

interface Dialect {
  /** The state after the first letter of a word, if `next` can be one. */
  word: (next: CharacterClass) => State | undefined;
  /** The state after an apostrophe that starts a piece, where that is not just a symbol. */
  apostrophe?: State;
  /** What a run of symbols may end with. */
  trailing: CharacterClass[];
}

/** All that the two expressions share, which is everything but words. */
function commonStates({
  word,
  apostrophe,
  trailing,
}: Dialect): Record<"start" | "cut" | "prefix", State> {
  const start: State = (next) => {
    if (next === "number") return { to: oneDigit };
    if (next === "newline") return { to: newline };
    if (isSpace(next)) return { to: spaces(false, false, next) };
    return { to: word(next) ?? (next === "apostrophe" ? apostrophe : undefined) ?? prefix };
  };
  const cut: State = (next) => ({ ...start(next), hold: 0, confirm: 1 });

  // \p{N}{1,3}
  const oneDigit: State = (next) => (next === "number" ? { to: twoDigits } : cut(next));
  const twoDigits: State = (next) => (next === "number" ? { to: cut } : cut(next));

  // [^\r\n\p{L}\p{N}]? before a word, or else  ?[^\s\p{L}\p{N}]+[\r\n/]*
  const prefix: State = (next) => wordOr(next, symbols);
  const symbols: State = (next) => (isSymbol(next) ? { to: symbols } : tail(next));
  const tail: State = (next) => (trailing.includes(next) ? { to: tail } : cut(next));
  const wordOr = (next: CharacterClass, otherwise: State): Move => {
    const to = word(next);
    return to ? { to } : otherwise(next);
  };

  // \s*[\r\n]+|\s+(?!\S)|\s+ holds up to two cuts: after the last newline, and before the last space.
  const newline: State = (next) => {
    if (isSpace(next)) return { to: spaces(true, false, next), hold: 0 };
    return next === "newline" ? { to: newline } : cut(next);
  };
  const spaces: (afterNewline: boolean, several: boolean, last: CharacterClass) => State = oneEach(
    (afterNewline, several, last) => (next) => {
      const held = Number(afterNewline);
      if (next === "newline") return { to: newline };
      if (next === "end") return confirming(held, cut(next));
      if (isSpace(next)) return { to: spaces(afterNewline, true, next), hold: held };
      const joins = last === "blank" && isSymbol(next);
      return confirming(held + Number(several), wordOr(next, joins ? symbols : cut));
    },
  );

  return { start, cut, prefix };
}

/** The state after an apostrophe: (?i:'s|'t|'re|'ve|'m|'ll|'d), or else on from `prefix`. */
function contraction(held: number, prefix: State, cut: State): State {
  const secondLetter = oneEach((first: CharacterClass, wanted: string) => {
    const word = prefix(first).to;
    return (next) => (next.toLowerCase() === wanted ? { to: cut } : confirming(held, word(next)));
  });
  return (next) => {
    const letter = next.toLowerCase();
    if (letter === "stmd") return { to: cut };
    if (letter !== "rv" && letter !== "l") return confirming(held, prefix(next));
    return { to: secondLetter(next, letter === "l" ? "l" : "e") };
  };
}

/** A word is capitals then small letters, and perhaps a contraction. Caseless letters are either. */
export function o200kPattern(): State {
  const isCaseless = (next: CharacterClass): boolean => next === "caseless" || next === "mark";
  const word = (next: CharacterClass): State | undefined =>
    isUpper(next) ? capitals : isLower(next) ? small : isCaseless(next) ? caseless : undefined;
  const { start, cut, prefix } = commonStates({ word, trailing: ["newline", "slash"] });
  const apostrophe = contraction(1, prefix, cut);

  const wordEnd: State = (next) =>
    next === "apostrophe" ? { to: apostrophe, hold: 0 } : cut(next);
  const small: State = (next) =>
    isLower(next) || isCaseless(next) ? { to: small } : wordEnd(next);
  const capitals: State = (next) => (word(next) ? { to: word(next)! } : wordEnd(next));
  const caseless: State = (next) =>
    isUpper(next) ? { to: lateCapitals, hold: 0 } : capitals(next);
  // Capitals after a caseless letter are a word of their own, unless another kind of letter follows.
  const lateCapitals: State = (next) => {
    if (isUpper(next)) return { to: lateCapitals };
    return word(next) ? capitals(next) : confirming(1, wordEnd(next));
  };
  return start;
}

/** A word is any run of letters, and a contraction is a piece by itself. */
export function cl100kPattern(): State {
  const word = (next: CharacterClass): State | undefined =>
    isUpper(next) || isLower(next) || next === "caseless" ? letters : undefined;
  const { start, cut, prefix } = commonStates({
    word,
    apostrophe: (next) => apostrophe(next),
    trailing: ["newline"],
  });
  const apostrophe = contraction(0, prefix, cut);
  const letters: State = (next) => (word(next) ? { to: letters } : cut(next));
  return start;
}
