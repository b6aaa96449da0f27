import { createMerge } from "./merge.js";
import { createPieceCache } from "./piece-cache.js";
import { isContinuation } from "./utf8.js";
import type { Vocabulary } from "./vocabulary.js";

/** How many bytes past the last piece may be read. */
export const PADDING = 16;
/** A piece of more bytes than this is merged a window at a time. */
const WINDOW = 128;

/** Gives the number of tokens in the first `pieces` pieces, and appends them to `out` if there is one. */
export type PieceEncoder = (view: DataView, pieces: number, out?: number[]) => number;

/** Piece n is the bytes from `cuts[n]` to `cuts[n + 1]`. No token crosses a cut. */
export function createPieceEncoder(vocabulary: Vocabulary, cuts: Int32Array): PieceEncoder {
  const { lengths, findPiece, findCharacter } = vocabulary;
  const merge = createMerge(vocabulary);
  const { find, store, countKnown, missed } = createPieceCache(cuts, merge, findPiece);
  const sharedSizes = new Uint16Array(4096);

  /** Where merging starts from characters, a window must hold whole ones. */
  function isInsideSymbol(view: DataView, at: number): boolean {
    return findCharacter !== undefined && isContinuation(view.getUint8(at));
  }

  function append(entry: number, out: number[]): void {
    for (let index = 1; index <= store[entry]!; index++) out.push(store[entry + index]!);
  }

  /**
   * Linear time for a piece of any length. A list of tokens is the right one exactly when each two
   * neighbours, merged by themselves, stay as they are. So each window is merged together with the
   * last few tokens, and once the first of those comes out unchanged, all before it stand too.
   */
  function encodeLong(view: DataView, start: number, end: number, out?: number[]): number {
    const whole = findPiece ? findPiece(view, start, end) : -1;
    if (whole >= 0) {
      out?.push(whole);
      return 1;
    }
    /** The length in bytes of each token so far. Where it starts is known, so this identifies it. */
    const sizes = end - start <= sharedSizes.length ? sharedSizes : new Uint16Array(end - start);
    let count = 0;
    for (let done = start, to: number; done < end; done = to) {
      to = Math.min(end, done + WINDOW);
      while (to < end && isInsideSymbol(view, to)) to++;
      let kept = count;
      let from = done;
      let entry: number;
      do {
        const target = Math.max(0, 2 * kept - count - 2);
        while (kept > target || isInsideSymbol(view, from)) from -= sizes[--kept]!;
        entry = find(view, from, to, 1);
      } while (kept > 0 && lengths[store[entry + 1]!] !== sizes[kept]);

      if (out) {
        for (; count > kept; count--) out.pop();
        append(entry, out);
      }
      count = kept + store[entry]!;
      for (let at = kept; at < count; at++) sizes[at] = lengths[store[entry + 1 + at - kept]!]!;
    }
    return count;
  }

  function countMissed(view: DataView): number {
    let count = 0;
    for (let miss = 0; missed[miss] !== -1; miss++) {
      const start = cuts[missed[miss]!]!;
      const end = cuts[missed[miss]! + 1]!;
      count +=
        end - start <= WINDOW ? store[find(view, start, end, 0)]! : encodeLong(view, start, end);
    }
    return count;
  }

  function encodePieces(view: DataView, pieces: number, out: number[]): number {
    const before = out.length;
    for (let piece = 0; piece < pieces; piece++) {
      const start = cuts[piece]!;
      const end = cuts[piece + 1]!;
      if (end - start <= WINDOW) append(find(view, start, end, 0), out);
      else encodeLong(view, start, end, out);
    }
    return out.length - before;
  }

  return (view, pieces, out) =>
    out ? encodePieces(view, pieces, out) : countKnown(view, pieces) + countMissed(view);
}
