import { head } from "../text.js";
import { toTerms } from "./terms.js";

/** In characters. A longer text is ranked in pieces, so that only the part that matches is quoted. */
const LONGEST_PASSAGE = 640;
/** Where a passage may end, best first. The second is a line break in JSON. */
const BREAKS = ["\n", "\\n", ". ", "。", ", ", " ", ","];

export interface IndexedPassage {
  start: number;
  end: number;
  terms: Int32Array;
}

/** Gives the passages of a text, and reads each text only once. */
export type RecallIndex = (text: string) => readonly IndexedPassage[];

function passageLength(rest: string): number {
  if (rest.length <= LONGEST_PASSAGE) return rest.length;
  const most = head(rest, LONGEST_PASSAGE);
  const half = LONGEST_PASSAGE / 2;
  const mark = BREAKS.find((candidate) => most.includes(candidate, half));
  return mark ? most.lastIndexOf(mark) + mark.length : most.length;
}

export function splitIntoPassages(text: string): IndexedPassage[] {
  const passages: IndexedPassage[] = [];
  for (let start = 0; start < text.length;) {
    const end = start + passageLength(text.slice(start));
    passages.push({ start, end, terms: toTerms(text.slice(start, end)) });
    start = end;
  }
  return passages;
}

/** It is keyed by content, so it stays right when a history is edited or parsed again. */
export function createRecallIndex(): RecallIndex {
  const known = new Map<string, IndexedPassage[]>();
  return (text) => {
    const passages = known.get(text) ?? splitIntoPassages(text);
    known.set(text, passages);
    return passages;
  };
}
