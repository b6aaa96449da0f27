import { assertText } from "../errors.js";
import { SECTION, sectionEnd } from "../sections.js";
import { createMerge } from "./merge.js";
import type { State } from "./patterns.js";
import { createPieceCache } from "./piece-cache.js";
import { createScanner, MAX_HELD } from "./scanner.js";
import type { Vocabulary } from "./vocabulary.js";

/** What the cache may read past the last byte. */
const PADDING = 16;
/** A piece of more bytes than this is merged a window at a time. */
const WINDOW = 128;

/** Gives the number of tokens in `text`, and appends them to `out` if there is one. */
export type Encoder = (text: string, out?: number[]) => number;

export function createEncoder(vocabulary: Vocabulary, pattern: State): Encoder {
  const { lengths } = vocabulary;
  const { find, countKnown, countAt, tokenAt } = createPieceCache(createMerge(vocabulary));
  /** Where the pieces of a section start and end. */
  const cuts = new Int32Array(SECTION + 4 * MAX_HELD);
  const missed = new Int32Array(cuts.length);
  const { reset, scan } = createScanner(pattern, cuts);
  const utf8 = new TextEncoder();
  const sharedBytes = new Uint8Array(8 * SECTION);
  const sharedSizes = new Uint8Array(SECTION);
  const sharedView = new DataView(sharedBytes.buffer);

  function append(entry: number, out: number[]): void {
    for (let index = 0; index < countAt(entry); index++) out.push(tokenAt(entry, index));
  }

  /**
   * Linear time for a piece of any length. A list of tokens is the right one exactly when each two
   * neighbours, merged by themselves, stay as they are. So each window is merged together with the
   * last few tokens, and once the first of those comes out unchanged, all before it stand too.
   */
  function encodeLong(view: DataView, start: number, end: number, out?: number[]): number {
    /** The length in bytes of each token so far. Where it starts is known, so this identifies it. */
    const sizes = end - start <= sharedSizes.length ? sharedSizes : new Uint8Array(end - start);
    let count = 0;
    for (let done = start; done < end; done += WINDOW) {
      let kept = count;
      let from = done;
      let entry: number;
      do {
        const target = Math.max(0, 2 * kept - count - 2);
        while (kept > target) from -= sizes[--kept]!;
        entry = find(view, from, Math.min(end, done + WINDOW));
      } while (kept > 0 && lengths[tokenAt(entry, 0)] !== sizes[kept]);

      if (out) {
        for (; count > kept; count--) out.pop();
        append(entry, out);
      }
      count = kept + countAt(entry);
      for (let at = kept; at < count; at++) sizes[at] = lengths[tokenAt(entry, at - kept)]!;
    }
    return count;
  }

  function countPieces(view: DataView, pieces: number): number {
    let count = countKnown(view, cuts, pieces, missed);
    for (let miss = 0; missed[miss] !== -1; miss++) {
      const start = cuts[missed[miss]!]!;
      const end = cuts[missed[miss]! + 1]!;
      if (end - start <= WINDOW) count += countAt(find(view, start, end));
      else count += encodeLong(view, start, end);
    }
    return count;
  }

  function encodePieces(view: DataView, pieces: number, out: number[]): number {
    const before = out.length;
    for (let piece = 0; piece < pieces; piece++) {
      const start = cuts[piece]!;
      const end = cuts[piece + 1]!;
      if (end - start <= WINDOW) append(find(view, start, end), out);
      else encodeLong(view, start, end, out);
    }
    return out.length - before;
  }

  return (text, out) => {
    assertText(text);
    let bytes = sharedBytes;
    let view = sharedView;
    /** The bytes of the piece that the last section left unfinished. */
    let carried = 0;
    let count = 0;
    reset();
    for (let start = 0, end: number; start < text.length; start = end) {
      end = sectionEnd(text, start);
      if (carried + 3 * SECTION + PADDING > bytes.length) {
        const enough = carried + 3 * (text.length - start + SECTION) + PADDING;
        const larger = new Uint8Array(Math.min(8 * bytes.length, enough));
        larger.set(bytes);
        bytes = larger;
        view = new DataView(larger.buffer);
      }
      // A lone surrogate becomes U+FFFD here, as it does in tiktoken.
      const room = carried > 0 ? bytes.subarray(carried) : bytes;
      const size = carried + utf8.encodeInto(text.slice(start, end), room).written;
      const pieces = scan(bytes, carried, size, end === text.length);
      count += out ? encodePieces(view, pieces, out) : countPieces(view, pieces);

      const done = cuts[pieces]!;
      carried = size - done;
      if (done === 0 || carried === 0) continue;
      bytes.copyWithin(0, done, size);
      for (let held = 1; held <= MAX_HELD; held++) cuts[held] = cuts[pieces + held]! - done;
    }
    return count;
  };
}
