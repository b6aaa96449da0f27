// The peer: textbook BM25 over whole messages, with pairs of characters for Chinese and Japanese.
import { sum, type ChatMessage } from "../compaction/chat.js";

const [K1, B] = [1.2, 0.75];
const CJK = "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}";
/** Looks ahead for a pair, so that pairs overlap. */
const TERM = new RegExp(`(?=((?:(?=\\p{L})[${CJK}]){2})).|(?:(?![${CJK}])[\\p{L}\\p{N}])+`, "gu");

const tokenize = (text: string): string[] =>
  Array.from(text.normalize("NFKC").toLowerCase().matchAll(TERM), ([word, pair]) => pair ?? word);

/** Gives the indexes of the messages that match a query, best first. */
export function createBm25(messages: readonly ChatMessage[]): (query: string) => number[] {
  const postings = new Map<string, Map<number, number>>();
  const lengths = messages.map(({ content }, index) => {
    const terms = tokenize(content);
    for (const term of terms) {
      const counts = postings.get(term) ?? new Map<number, number>();
      postings.set(term, counts.set(index, (counts.get(index) ?? 0) + 1));
    }
    return terms.length;
  });
  const average = sum(lengths, (length) => length) / lengths.length;

  return (query) => {
    const scores = new Map<number, number>();
    for (const term of new Set(tokenize(query))) {
      const counts = postings.get(term) ?? new Map<number, number>();
      const idf = Math.log((messages.length + 1) / (counts.size + 0.5));
      for (const [index, count] of counts) {
        const damping = K1 * (1 - B + (B * (lengths[index] ?? 0)) / average);
        scores.set(index, (scores.get(index) ?? 0) + (idf * count * (K1 + 1)) / (count + damping));
      }
    }
    return [...scores].sort((a, b) => b[1] - a[1]).map(([index]) => index);
  };
}

/** The ranked messages that `budget` holds, with labels of the size that Windrow pays for. */
export function fill(
  messages: readonly ChatMessage[],
  ranked: number[],
  budget: number,
  count: (text: string) => number,
): string {
  let [text, left] = ["", budget];
  for (const index of ranked) {
    const quote = `<recalled message ${index}, ${messages[index]?.role}>\n${messages[index]?.content}\n</recalled>\n`;
    if (count(quote) > left) continue;
    left -= count(quote);
    text += quote;
  }
  return text;
}
