import { assertText } from "../errors.js";
import { END_OF_TEXT } from "./characters.js";
import { createMerge } from "./merge.js";
import { createPieceCache } from "./piece-cache.js";
import type { Scanner } from "./pieces.js";
import type { Vocabulary } from "./vocabulary.js";

/** Long text is converted to UTF-8 in sections of about this many characters. */
const SECTION = 1 << 14;
/** Room for END_OF_TEXT and for reads of a whole word at the last byte. */
const PADDING = 4;
/** A piece of more bytes than this is merged a window at a time. */
const WINDOW = 96;

/** Gives the number of tokens in `text`, and appends them to `out` if there is one. */
export type Encoder = (text: string, out?: number[]) => number;

export function createEncoder(vocabulary: Vocabulary, pieceEnd: Scanner): Encoder {
  const { lengths } = vocabulary;
  const { find, countAt, tokenAt } = createPieceCache(createMerge(vocabulary));
  const utf8 = new TextEncoder();
  const sharedBytes = new Uint8Array(6 * SECTION + PADDING);
  const sharedView = new DataView(sharedBytes.buffer);

  function append(slot: number, out: number[]): void {
    for (let index = 0; index < countAt(slot); index++) out.push(tokenAt(slot, index));
  }

  /**
   * Linear time for a piece of any length. A list of tokens is the right one exactly when each two
   * neighbours, merged by themselves, stay as they are. So each window is merged together with the
   * last few tokens, and once the first of those comes out unchanged, all before it stand too.
   */
  function encodeLong(bytes: Uint8Array, view: DataView, start: number, end: number): number[] {
    const tokens: number[] = [];
    for (let done = start; done < end; done += WINDOW) {
      let kept = tokens.length;
      let from = done;
      let slot: number;
      do {
        const target = Math.max(0, 2 * kept - tokens.length - 2);
        while (kept > target) from -= lengths[tokens[--kept]!]!;
        slot = find(bytes, view, from, Math.min(end, done + WINDOW));
      } while (kept > 0 && tokenAt(slot, 0) !== tokens[kept]);
      while (tokens.length > kept) tokens.pop();
      append(slot, tokens);
    }
    return tokens;
  }

  function encodeBytes(bytes: Uint8Array, view: DataView, size: number, out?: number[]): number {
    let count = 0;
    for (let start = 0, end: number; start < size; start = end) {
      end = pieceEnd(bytes, start);
      if (end - start <= WINDOW) {
        const slot = find(bytes, view, start, end);
        count += countAt(slot);
        if (out) append(slot, out);
      } else {
        const tokens = encodeLong(bytes, view, start, end);
        count += tokens.length;
        if (out) for (const token of tokens) out.push(token);
      }
    }
    return count;
  }

  function encodeSection(text: string, out?: number[]): number {
    const room = 3 * text.length + PADDING;
    const bytes = room <= sharedBytes.length ? sharedBytes : new Uint8Array(room);
    const view = bytes === sharedBytes ? sharedView : new DataView(bytes.buffer);
    // A lone surrogate becomes U+FFFD here, as it does in tiktoken.
    const { written } = utf8.encodeInto(text, bytes);
    bytes[written] = END_OF_TEXT;
    return encodeBytes(bytes, view, written, out);
  }

  return (text, out) => {
    assertText(text);
    let count = 0;
    for (let start = 0, end: number; start < text.length; start = end) {
      end = nextCut(text, start + SECTION);
      count += encodeSection(text.slice(start, end), out);
    }
    return count;
  };
}

/** The first place from `at` on where a piece must end, whatever comes before and after. */
function nextCut(text: string, at: number): number {
  for (; at < text.length; at++) {
    const before = text.charCodeAt(at - 1);
    const code = text.charCodeAt(at);
    const wordEnds = isAlphanumeric(before) && code < 0x80 && !isAlphanumeric(code);
    if (wordEnds ? code !== 0x27 : before === 0x0a && isAlphanumeric(code)) return at;
  }
  return text.length;
}

function isAlphanumeric(code: number): boolean {
  return (code >= 0x30 && code <= 0x39) || ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a);
}
