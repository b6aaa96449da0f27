import { assertText } from "../errors.js";
import { sectionEnd } from "../sections.js";
import type { State } from "./patterns.js";
import { createPieceEncoder, PADDING } from "./pieces.js";
import { createScanner, MAX_HELD, SECTION } from "./scanner.js";
import type { Vocabulary } from "./vocabulary.js";

/** Gives the number of tokens in `text`, and appends them to `out` if there is one. */
export type Encoder = (text: string, out?: number[]) => number;

export function createEncoder(vocabulary: Vocabulary, pattern: State): Encoder {
  const { section, cuts, reset, scan } = createScanner(pattern);
  const encodePieces = createPieceEncoder(vocabulary, cuts);
  const utf8 = new TextEncoder();
  const sharedBytes = new Uint8Array(8 * SECTION);
  const sharedView = new DataView(sharedBytes.buffer);

  return (text, out) => {
    assertText(text);
    let bytes = sharedBytes;
    let view = sharedView;
    /** The bytes of the piece that the last section left unfinished. */
    let carried = 0;
    let count = 0;
    reset();
    for (let start = 0, end: number; start < text.length; start = end) {
      end = sectionEnd(text, start, SECTION);
      if (carried + 3 * SECTION + PADDING > bytes.length) {
        const enough = carried + 3 * (text.length - start + SECTION) + PADDING;
        const larger = new Uint8Array(Math.min(8 * bytes.length, enough));
        larger.set(bytes);
        bytes = larger;
        view = new DataView(larger.buffer);
      }
      // A lone surrogate becomes U+FFFD here, as it does in tiktoken.
      const { written } = utf8.encodeInto(text.slice(start, end), section);
      bytes.set(section.subarray(0, written), carried);
      const size = carried + written;
      const pieces = scan(written, carried, written === end - start, end === text.length);
      count += encodePieces(view, pieces, out);

      const done = cuts[pieces]!;
      carried = size - done;
      if (done === 0 || carried === 0) continue;
      bytes.copyWithin(0, done, size);
      for (let held = 1; held <= MAX_HELD; held++) cuts[held] = cuts[pieces + held]! - done;
    }
    return count;
  };
}
