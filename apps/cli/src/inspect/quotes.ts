/** A stretch of a text that also stands in a recap. Each is a pair of offsets: start and end. */
export interface Quote {
  text: [number, number];
  recap: [number, number][];
}

export interface Quotes {
  quotes: Quote[];
  /** Every word of the text was found. */
  isWhole: boolean;
}

export type QuoteFinder = (text: string, isCall: boolean) => Quotes;

/**
 * Finds what a recap quotes by comparing words, so that its layout and escapes do not matter.
 * The page runs this function too, so it must use nothing from outside itself.
 */
export function createQuoteFinder(recap: string): QuoteFinder {
  /** A line is found whole, or in runs of this many words. */
  const RUN = 6;
  /** Fewer words than this are found only where the recap sets them apart. */
  const PHRASE = 3;
  /** A shorter quote is likely to be chance. A call's values, such as a path, are short. */
  const FEWEST_CHARACTERS = { text: 24, call: 6 };
  // A break (also an escaped one, or a JSON key). Then what is skipped: escapes and line numbers.
  // Then a word: an operator, a character of a script with no spaces, or letters and digits.
  const TOKENS =
    /(\n|\\n|"\w{1,40}":)|\\[rt\\]|&#?\w{2,4};|(?<=(?:^|\n|\\n) {0,8})\d{1,6}(?:[→\t]| ?\|)|((?<= )(?:[<>!=]=|[<>])(?= )|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]){1,200})/gu;

  interface Word {
    text: string;
    start: number;
    end: number;
  }
  function readLines(text: string): Word[][] {
    const lines: Word[][] = [[]];
    for (const { 1: isBreak, 2: word, index: start } of text.matchAll(TOKENS)) {
      if (isBreak && lines.at(-1)?.length) lines.push([]);
      if (word) lines.at(-1)?.push({ text: word, start, end: start + word.length });
    }
    return lines;
  }

  const words = readLines(recap).flat();
  const positions = new Map<string, number[]>();
  for (const [at, { text }] of words.entries()) {
    if (!positions.get(text)?.push(at)) positions.set(text, [at]);
  }
  const isJoined = (before?: Word, after?: Word): boolean =>
    !!before && !!after && /^[ /.-]?$/.test(recap.slice(before.end, after.start));

  function standsAt(run: Word[], first: number): boolean {
    if (run.some(({ text }, at) => words[first + at]?.text !== text)) return false;
    const last = first + run.length - 1;
    return (
      run.length >= PHRASE ||
      !(isJoined(words[first - 1], words[first]) || isJoined(words[last], words[last + 1]))
    );
  }

  /** Where these words start in the recap: at `likely`, or else at their first place. */
  function findRun(run: Word[], likely: number): number | undefined {
    if (standsAt(run, likely)) return likely;
    const all = run.map(({ text }) => positions.get(text) ?? []);
    const rarest = all.reduce((a, b) => (b.length < a.length ? b : a));
    const offset = all.indexOf(rarest);
    const position = rarest.find((at) => standsAt(run, at - offset));
    return position === undefined ? undefined : position - offset;
  }

  return (text, isCall) => {
    const quotes: Quote[] = [];
    // Counted over all lines: the words gone by, those found, and how far the last quote reaches.
    let [passed, found, reach] = [0, 0, -1];
    // A quote most likely goes on where it was, this many words further into the recap.
    let shift = 0;
    for (const line of readLines(text)) {
      const length = Math.min(RUN, line.length);
      for (let at = 0; length > 0 && at + length <= line.length; at++) {
        const run = line.slice(at, at + length);
        const first = findRun(run, passed + at + shift);
        if (first === undefined) continue;
        shift = first - passed - at;
        const [start = 0, end = 0] = [run[0]?.start, run.at(-1)?.end];
        if (passed + at > reach) quotes.push({ text: [start, end], recap: [] });
        const quote = quotes.at(-1) as Quote;
        quote.text[1] = end;
        quote.recap.push([words[first]?.start ?? 0, words[first + length - 1]?.end ?? 0]);
        found += passed + at + length - Math.max(reach, passed + at);
        reach = passed + at + length;
      }
      passed += line.length;
    }
    const isWhole = found === passed;
    const fewest = isWhole ? 0 : FEWEST_CHARACTERS[isCall ? "call" : "text"];
    return { quotes: quotes.filter(({ text: [start, end] }) => end - start >= fewest), isWhole };
  };
}
