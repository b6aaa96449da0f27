// Where a text may be cut: between lines, or else sentences, or else words.
import { head } from "../text.js";

/** In Latin letters. */
const LENGTH = { shortest: 100, longest: 400 };
const SENTENCE_END = /[.!?;](?=\s)|[。！？；।]/g;

/** The start of `text` from `from` on that says about as much as `letters` Latin letters. */
function reach(text: string, from: number, letters: number): string {
  let to = from;
  for (let left = letters; to < text.length && left > 0; to++)
    left -= text.charCodeAt(to) < 0x2e80 ? 1 : 3;
  return head(text.slice(from, to + 1), to - from);
}

function lengthOfPassage(text: string, from: number, least: number): number {
  const rest = text.length - from;
  const ahead = reach(text, from, LENGTH.longest);
  const shortest = reach(text, from, least).length;
  if (rest <= (from === 0 ? ahead.length : 2 * shortest)) return rest;
  const lineEnd = ahead.indexOf("\n", shortest);
  if (lineEnd !== -1) return lineEnd + 1;
  if (ahead.length === rest) return rest;
  SENTENCE_END.lastIndex = shortest;
  const end = SENTENCE_END.exec(ahead)?.index ?? ahead.lastIndexOf(" ");
  return end >= shortest ? end + 1 : ahead.length;
}

/** Spans that together make up `text`, the first of at least `opening` letters. A short text is one. */
export function passages(text: string, opening = LENGTH.shortest): { from: number; to: number }[] {
  const spans: { from: number; to: number }[] = [];
  for (let from = 0; from < text.length;) {
    spans.push({
      from,
      to: (from += lengthOfPassage(text, from, from === 0 ? opening : LENGTH.shortest)),
    });
  }
  return spans;
}
