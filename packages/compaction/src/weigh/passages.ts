// Where a text may be cut: between lines, or else sentences, or else words.
import { head } from "../text.js";

/** In Latin letters. The opening is shorter, since it may be all that there is room for. */
const LENGTH = { shortest: 100, opening: 240, longest: 400 };
const SENTENCE_END = /[.!?;](?=\s)|[。！？；।]/g;

/** The start of `text` from `from` on that says about as much as `letters` Latin letters. */
function reach(text: string, from: number, letters: number): string {
  let to = from;
  for (let left = letters; to < text.length && left > 0; to++)
    left -= text.charCodeAt(to) < 0x2e80 ? 1 : 3;
  return head(text.slice(from, to + 1), to - from);
}

function lengthOfPassage(text: string, from: number): number {
  const rest = text.length - from;
  const longest = reach(text, from, LENGTH.longest);
  const shortest = reach(text, from, LENGTH.shortest).length;
  if (rest <= (from === 0 ? longest.length : 2 * shortest)) return rest;
  const ahead = from === 0 ? reach(text, from, LENGTH.opening) : longest;
  const lineEnd = longest.indexOf("\n", shortest);
  if (lineEnd !== -1) return lineEnd + 1;
  if (ahead.length === rest) return rest;
  SENTENCE_END.lastIndex = shortest;
  const end = SENTENCE_END.exec(longest)?.index ?? ahead.lastIndexOf(" ");
  return end >= shortest ? end + 1 : ahead.length;
}

/** Spans that together make up `text`. A short text is one. */
export function passages(text: string): { from: number; to: number }[] {
  const spans: { from: number; to: number }[] = [];
  for (let from = 0; from < text.length;)
    spans.push({ from, to: (from += lengthOfPassage(text, from)) });
  return spans;
}
