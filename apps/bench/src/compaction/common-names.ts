import { remembering } from "./chat.js";
import { listValues } from "./needs.js";
import { createReader } from "./shown.js";
import type { Transcript } from "./transcripts.js";

/** Transcripts that share less than this of the smaller one's names are taken for different projects. */
const RELATED_SHARE = 0.1;

function areUnrelated(a: Set<string>, b: Set<string>): boolean {
  if (a.size > b.size) return areUnrelated(b, a);
  return [...a].filter((name) => b.has(name)).length < a.size * RELATED_SHARE;
}

/** A model can write `README.md` or `KeyError` without having seen it. Such names recur across projects. */
export function findCommonNames(transcripts: readonly Transcript[]): (name: string) => boolean {
  const vocabularies = transcripts.map(
    ({ turns }) => new Set(turns.map(createReader()).flatMap(listValues)),
  );
  const unrelated = remembering((a: Set<string>) =>
    remembering((b: Set<string>) => areUnrelated(a, b)),
  );
  return remembering((name: string) => {
    const holders = vocabularies.filter((names) => names.has(name));
    return holders.some((a) => holders.some((b) => unrelated(a)(b)));
  });
}
