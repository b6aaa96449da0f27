// tiktoken cuts text into pieces with a regular expression, and no token crosses a cut. These
// scanners find the same cuts in UTF-8. The comments quote the part of the pattern that each follows.
import {
  after,
  classAt,
  LETTER,
  LOWER,
  NEWLINE,
  NUMBER,
  skip,
  SPACE,
  SYMBOL,
  UPPER,
} from "./characters.js";

/** Gives the end of the piece that begins at `start`. */
export type Scanner = (bytes: Uint8Array, start: number) => number;

const BLANK = 0x20;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const LF = 0x0a;
const CR = 0x0d;

export function o200kPieceEnd(bytes: Uint8Array, start: number): number {
  const first = classAt(bytes, start);
  if (first & (UPPER | LOWER)) return casedWordEnd(bytes, start);
  const next = after(bytes, start);
  if (first & NUMBER) return numberEnd(bytes, next);
  const second = classAt(bytes, next);
  // [^\r\n\p{L}\p{N}]? before a word
  if (second & (UPPER | LOWER) && !(first & NEWLINE)) return casedWordEnd(bytes, next);
  if (first & SYMBOL || (second & SYMBOL && bytes[start] === BLANK)) {
    //  ?[^\s\p{L}\p{N}]+[\r\n/]*
    let end = skip(bytes, next, SYMBOL);
    while (bytes[end] === LF || bytes[end] === CR || bytes[end] === SLASH) end++;
    return end;
  }
  return spaceEnd(bytes, start);
}

export function cl100kPieceEnd(bytes: Uint8Array, start: number): number {
  const first = classAt(bytes, start);
  const next = after(bytes, start);
  if (first & LETTER) return skip(bytes, next, LETTER);
  if (first & NUMBER) return numberEnd(bytes, next);
  const second = classAt(bytes, next);
  if (second & LETTER && !(first & NEWLINE)) {
    // A contraction, or else [^\r\n\p{L}\p{N}]?\p{L}+
    const end = bytes[start] === APOSTROPHE ? contractionEnd(bytes, start) : start;
    return end > start ? end : skip(bytes, next, LETTER);
  }
  if (first & SYMBOL || (second & SYMBOL && bytes[start] === BLANK)) {
    //  ?[^\s\p{L}\p{N}]+[\r\n]*
    return skip(bytes, skip(bytes, next, SYMBOL), NEWLINE);
  }
  return spaceEnd(bytes, start);
}

/** UPPER*LOWER+ or else UPPER+, and then perhaps a contraction. */
function casedWordEnd(bytes: Uint8Array, start: number): number {
  let end = start;
  let lastCaseless = 0;
  let flags = classAt(bytes, end);
  while (flags & UPPER) {
    end = after(bytes, end);
    if (flags & LOWER) lastCaseless = end;
    flags = classAt(bytes, end);
  }
  if (flags & LOWER) end = skip(bytes, end, LOWER);
  else if (lastCaseless > 0) end = lastCaseless;
  return bytes[end] === APOSTROPHE ? contractionEnd(bytes, end) : end;
}

/** (?i:'s|'t|'re|'ve|'m|'ll|'d), or `apostrophe` itself where none follows. */
function contractionEnd(bytes: Uint8Array, apostrophe: number): number {
  const first = bytes[apostrophe + 1]!;
  const second = bytes[apostrophe + 2]!;
  // Unicode folds the long s, ſ, to s.
  if (first === 0xc5 && second === 0xbf) return apostrophe + 3;
  const letter = String.fromCharCode(first | 0x20);
  if (letter === "s" || letter === "t" || letter === "m" || letter === "d") return apostrophe + 2;
  const wanted = letter === "l" ? "l" : letter === "r" || letter === "v" ? "e" : "";
  return String.fromCharCode(second | 0x20) === wanted ? apostrophe + 3 : apostrophe;
}

/** The rest of \p{N}{1,3} */
function numberEnd(bytes: Uint8Array, second: number): number {
  if (!(classAt(bytes, second) & NUMBER)) return second;
  const third = after(bytes, second);
  return classAt(bytes, third) & NUMBER ? after(bytes, third) : third;
}

/** \s*[\r\n]+|\s+(?!\S)|\s+ */
function spaceEnd(bytes: Uint8Array, start: number): number {
  let end = start;
  let last = start;
  let lineStart = 0;
  let flags = classAt(bytes, end);
  while (flags & SPACE) {
    last = end;
    end = after(bytes, end);
    if (flags & NEWLINE) lineStart = end;
    flags = classAt(bytes, end);
  }
  if (lineStart > 0) return lineStart;
  const endsText = flags === 0;
  return endsText || last === start ? end : last;
}
