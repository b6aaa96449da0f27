import { NO_TOKEN, type Vocabulary } from "./vocabulary.js";

/** Writes the tokens of `bytes[start..end)` to `out` from `outAt` on, and gives their number. */
export type Merge = (
  bytes: Uint8Array,
  start: number,
  end: number,
  out: Int32Array,
  outAt: number,
) => number;

/** Byte-pair encoding: join the neighbours of lowest rank, leftmost first, until none can join. */
export function createMerge({ tokenOfByte, bytePairs, merged }: Vocabulary): Merge {
  let scratch = new Int32Array(1024);

  return (bytes, start, end, out, outAt) => {
    let count = end - start;
    if (count > scratch.length) scratch = new Int32Array(2 * count);
    const ranks = scratch;
    let token = tokenOfByte[bytes[start]!]!;
    out[outAt] = token;
    for (let at = 1; at < count; at++) {
      const next = tokenOfByte[bytes[start + at]!]!;
      ranks[at - 1] = bytePairs[(token << 8) | next]!;
      out[outAt + at] = token = next;
    }

    while (count > 1) {
      let best = NO_TOKEN;
      let bestAt = 0;
      for (let at = 0; at < count - 1; at++) {
        if (ranks[at]! < best) {
          best = ranks[at]!;
          bestAt = at;
        }
      }
      if (best === NO_TOKEN) break;
      count--;
      out[outAt + bestAt] = best;
      for (let at = bestAt + 1; at < count; at++) {
        out[outAt + at] = out[outAt + at + 1]!;
        ranks[at] = ranks[at + 1]!;
      }
      if (bestAt > 0) ranks[bestAt - 1] = merged(out[outAt + bestAt - 1]!, best);
      if (bestAt < count - 1) ranks[bestAt] = merged(best, out[outAt + bestAt + 1]!);
    }
    return count;
  };
}
