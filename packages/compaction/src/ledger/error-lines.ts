import { oneLine, tail } from "../text.js";

const LINE_LENGTH = 200;

const ERROR_WORDS =
  /(?:error|exception)\b|\b(?:fail(?:ed|ure|s)?|fatal|panic|denied|refused|cannot|can't|could not|unable to|not found|no such|not permitted|undefined:|timed out|killed|aborted)(?!\w)|^E {2,}|^\w+(?:\.\w+){2,8}: |✗|✖/gim;
/** Lines that use those words and tell nothing: source code, an exit code, a count of none. */
const NOT_TELLING =
  /^(?:Traceback |The above exception|During handling of|File "|raise |except\b|throw |return |if |def |class |import |from |at |Command: |#(?! ))|\b0 (?:errors?|fail)|^FAIL$|^\W*(?:process )?exit(?:ed with)? code/i;

/** Up to `most` distinct lines of `text` that report an error, from its start. */
export function errorLines(text: string, most: number): string[] {
  const lines = new Set<string>();
  ERROR_WORDS.lastIndex = 0;
  for (let match; lines.size < most && (match = ERROR_WORDS.exec(text));) {
    const start = text.lastIndexOf("\n", match.index) + 1;
    const lineBreak = text.indexOf("\n", match.index);
    const end = lineBreak === -1 ? text.length : lineBreak;
    // In a very long line, the error is where the word is.
    const from = match.index - start > LINE_LENGTH ? match.index - 40 : start;
    const line = oneLine(tail(text.slice(start, end), end - from), LINE_LENGTH);
    if (!NOT_TELLING.test(line)) lines.add(line);
    ERROR_WORDS.lastIndex = end + 1;
  }
  return [...lines];
}
