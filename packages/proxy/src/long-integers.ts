// An id in a tool call must keep its digits, even in a message that compaction edits. `JSON.parse`
// would round it, so it travels as a string that ends in a Unicode noncharacter.
const MARK = "\ufdd0";
const MARKED = /(?<!\\)"(-?\d+)\ufdd0"|\ufdd0/g;

/** Valid JSON with its long integers marked, or `undefined` if it has none. */
export function markLongIntegers(text: string): string | undefined {
  if (!/\d{16}/.test(text) || text.includes(MARK)) return undefined;
  const token = /"|-?\d[\d.e+-]*/gi;
  let [marked, copied] = ["", 0];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [found] = match;
    if (found === '"') token.lastIndex = findClosingQuote(text, match.index) + 1;
    else if (/^-?\d+$/.test(found) && !Number.isSafeInteger(Number(found))) {
      marked += `${text.slice(copied, match.index)}"${found}${MARK}"`;
      copied = token.lastIndex;
    }
  }
  return copied === 0 ? undefined : marked + text.slice(copied);
}

export const unmarkLongIntegers = (text: string): string => text.replace(MARKED, "$1");

function findClosingQuote(text: string, opening: number): number {
  let at = opening + 1;
  while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at;
}
