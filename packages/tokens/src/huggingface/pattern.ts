// Parses the regular expressions of a tokenizer.json, which are in Oniguruma's syntax. It accepts
// only what a state machine can run, so that no file can make the matching backtrack.
import { TokensError } from "../errors.js";
import { unsupported } from "./file.js";

/** Stands for the end of the text, where a code point is expected. */
export const END = -1;

export type CharacterSet = (code: number) => boolean;

export type Pattern =
  | { type: "character"; set: CharacterSet }
  /** Tests the next character, or END, without taking it. */
  | { type: "peek"; set: CharacterSet }
  | { type: "sequence" | "choice"; parts: Pattern[] }
  | { type: "repeat"; part: Pattern; min: number; max: number; isLazy: boolean };

const MAX_DEPTH = 32;
const CONTROLS: Record<string, number> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 };
const SHORTHANDS: Record<string, RegExp> = {
  s: /\p{White_Space}/u,
  d: /\p{Nd}/u,
  h: /\p{ASCII_Hex_Digit}/u,
  w: /[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}]/u,
};
/** Outside brackets, Oniguruma's `\w` also takes Latin-1's raised digits and fractions. */
const LONE_WORD = /[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}²³¹¼-¾]/u;

const not =
  (set: CharacterSet): CharacterSet =>
  (code) =>
    !set(code);
const only =
  (wanted: number): CharacterSet =>
  (code) =>
    code === wanted;
const matching =
  (test: RegExp): CharacterSet =>
  (code) =>
    test.test(String.fromCodePoint(code));
const peek = (set: CharacterSet): Pattern => ({ type: "peek", set });
const notNext = (set: CharacterSet): Pattern => peek((code) => code === END || !set(code));

function inEitherCase(set: CharacterSet): CharacterSet {
  return (code) => set(code) || ((code | 32) >= 97 && (code | 32) <= 122 && set(code ^ 32));
}

function findProperty(name: string): CharacterSet | undefined {
  for (const prefix of ["", "Script="]) {
    try {
      return matching(new RegExp(`\\p{${prefix}${name}}`, "u"));
    } catch {
      // JavaScript names a script only with the prefix.
    }
  }
  return undefined;
}

export function literalPattern(text: string): Pattern {
  const codes = Array.from(text, (character) => character.codePointAt(0)!);
  return { type: "sequence", parts: codes.map((code) => ({ type: "character", set: only(code) })) };
}

export function parsePattern(source: string, place: string): Pattern {
  let at = 0;
  let depth = 0;
  let ignoresCase = false;

  function take(text: string): boolean {
    const isNext = source.startsWith(text, at);
    if (isNext) at += text.length;
    return isNext;
  }

  function takeMatch(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = at;
    const match = sticky.exec(source);
    if (match) at = sticky.lastIndex;
    return match;
  }

  function malformed(): TokensError {
    const reason = `is not a valid regular expression, at character ${at}`;
    return new TokensError("invalid_tokenizer", `${place} ${reason}.`);
  }

  function takeCodePoint(): number {
    const code = source.codePointAt(at);
    if (code === undefined) throw malformed();
    at += code > 0xffff ? 2 : 1;
    return code;
  }

  function nested<Result>(parse: () => Result, closer: string): Result {
    if (++depth > MAX_DEPTH) throw unsupported(place, `nesting deeper than ${MAX_DEPTH}`);
    const result = parse();
    if (!take(closer)) throw malformed();
    depth--;
    return result;
  }

  /** One character, or an escape that stands for a set of them. */
  function parseCharacter(): number | CharacterSet {
    if (!take("\\")) return takeCodePoint();
    const hex = takeMatch(/x\{([\da-fA-F]{1,6})\}|x([0-7][\da-fA-F])|u([\da-fA-F]{4})/y);
    if (hex) return parseInt(hex[1] ?? hex[2] ?? hex[3]!, 16);
    const [escape, letter] = takeMatch(/[pP]\{(\w{1,40})\}|[a-zA-Z\d]/y) ?? [];
    if (escape === undefined) return takeCodePoint();
    const shorthand = SHORTHANDS[escape.toLowerCase()];
    const set = letter ? findProperty(letter) : shorthand && matching(shorthand);
    if (set) return /^[A-Z]/.test(escape) ? not(set) : set;
    const control = CONTROLS[escape];
    if (control === undefined) throw unsupported(place, `\\${escape}`);
    return control;
  }

  function parseClassItem(): CharacterSet {
    if (take("[:")) throw unsupported(place, "a POSIX class such as [:alpha:]");
    if (take("[")) return nested(parseClass, "]");
    const first = parseCharacter();
    if (typeof first !== "number") return first;
    if (!takeMatch(/-(?!\]|&&)/y)) return only(first);
    const last = parseCharacter();
    if (typeof last !== "number" || last < first) throw malformed();
    return (code) => code >= first && code <= last;
  }

  function parseClass(): CharacterSet {
    const isNegated = take("^");
    const operands: CharacterSet[][] = [[parseClassItem()]];
    while (source[at] !== "]") {
      if (take("&&")) operands.push([]);
      operands.at(-1)!.push(parseClassItem());
    }
    const exact: CharacterSet = (code) => operands.every((items) => items.some((set) => set(code)));
    const set = ignoresCase ? inEitherCase(exact) : exact;
    return isNegated ? not(set) : set;
  }

  function parseGroup(): Pattern {
    const [opener] = takeMatch(/\?(?:i:|<[=!]|.)/y) ?? ["?:"];
    if (!["?:", "?i:", "?=", "?!"].includes(opener)) throw unsupported(place, `(${opener}…)`);
    const before = ignoresCase;
    ignoresCase ||= opener === "?i:";
    const inner = parseChoice();
    ignoresCase = before;
    if (opener.endsWith(":")) return inner;
    if (inner.type !== "character")
      throw unsupported(place, "looking ahead by more than a character");
    return opener === "?!" ? notNext(inner.set) : peek((code) => code !== END && inner.set(code));
  }

  function parseAtom(): Pattern {
    if (take("(")) return nested(parseGroup, ")");
    if (take("[")) return { type: "character", set: nested(parseClass, "]") };
    if (take(".")) return { type: "character", set: not(only(10)) };
    if (take("$")) return peek((code) => code === END || code === 10);
    if (take("\\z")) return peek(only(END));
    if (take("\\w")) return { type: "character", set: matching(LONE_WORD) };
    if (take("\\W")) return { type: "character", set: not(matching(LONE_WORD)) };
    if (take("^")) throw unsupported(place, "^");
    if (takeMatch(/[?*+]/y)) throw malformed();
    const character = parseCharacter();
    const set = typeof character === "number" ? only(character) : character;
    return { type: "character", set: ignoresCase ? inEitherCase(set) : set };
  }

  /** `part` with the repeat that follows it, if one does. */
  function parseRepeat(part: Pattern): Pattern | undefined {
    const [, least, comma, most] = takeMatch(/\{(?=,?\d)(\d{0,9})(?:(,)(\d{0,9}))?\}/y) ?? [];
    if (least !== undefined) {
      const max = comma ? Number(most || Infinity) : Number(least);
      if (max < Number(least)) throw malformed();
      return { type: "repeat", part, min: Number(least), max, isLazy: !!comma && take("?") };
    }
    const [, sign, mode] = takeMatch(/([?*+])([?+]?)/y) ?? [];
    if (!sign) return undefined;
    const [min, max] = [sign === "+" ? 1 : 0, sign === "?" ? 1 : Infinity];
    const repeat: Pattern = { type: "repeat", part, min, max, isLazy: mode === "?" };
    if (mode !== "+") return repeat;
    // A possessive repeat gives nothing back, so it ends only where it cannot go on.
    if (part.type !== "character") throw unsupported(place, "a possessive repeat of a group");
    if (sign === "?") return { type: "choice", parts: [part, notNext(part.set)] };
    return { type: "sequence", parts: [repeat, notNext(part.set)] };
  }

  function parseSequence(): Pattern {
    const parts: Pattern[] = [];
    while (at < source.length && source[at] !== "|" && source[at] !== ")") {
      let part = parseAtom();
      for (let repeat; (repeat = parseRepeat(part));) part = repeat;
      parts.push(part);
    }
    return parts.length === 1 ? parts[0]! : { type: "sequence", parts };
  }

  function parseChoice(): Pattern {
    const parts = [parseSequence()];
    while (take("|")) parts.push(parseSequence());
    return parts.length === 1 ? parts[0]! : { type: "choice", parts };
  }

  const pattern = parseChoice();
  if (at < source.length) throw malformed();
  return pattern;
}
