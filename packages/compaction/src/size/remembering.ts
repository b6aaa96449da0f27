import type { Counter } from "@windrow/tokens";

/** Past this length V8 hashes a string by its length alone, and a Map of such keys turns quadratic. */
const LONGEST_KEY = 16_000;

/** `count` for one compaction, which asks about many texts more than once. */
export function remembering(count: Counter): Counter {
  const known = new Map<string, number>();
  const lastOfLength = new Map<number, string>();
  return (text) => {
    if (text.length > LONGEST_KEY) {
      const rival = lastOfLength.get(text.length);
      if (rival !== undefined && rival !== text) known.delete(rival);
      lastOfLength.set(text.length, text);
    }
    let tokens = known.get(text);
    if (tokens === undefined) known.set(text, (tokens = count(text)));
    return tokens;
  };
}
