import { oneLine, tail } from "../text.js";

const LINE_LENGTH = 200;

const ERROR_WORDS =
  /(?:error|exception)\b|\b(?:fail(?:ed|ure|s)?|fatal|panic|denied|refused|cannot|can't|could not|unable to|not found|no such|not permitted|does not exist|ERR!|undefined:|timed out|killed|aborted)(?!\w)|^E {2,}|^\w+(?:\.\w+){2,8}: |:\d+:\d+: (?!note)|✗|✖|\b(?:expected|want)\b[^\n]{0,80}\bgot\b|\bgot\b[^\n]{0,80}\bwant\b/gim;
/** Lines that use those words and tell nothing: source, stack frames, an exit code, a count of none. */
const NOT_TELLING =
  /^(?:Traceback |The above exception|During handling of|File "|raise |except\b|throw |return |if |def |class |import |from |at |panic\(|Command: |#(?! )|npm \S+ (?:path|workspace|location|command|A complete log) )|\b0 (?:errors?|fail)|^FAIL$| \+0x\w+$|^\W*(?:process )?exit(?:ed with)? code/i;
/** How compilers, runtimes and test runners state an error, as against a line that mentions one. */
const DIAGNOSTIC =
  /(?:[Ee]rror|Exception|ERROR|fatal|FATAL|panic)(?: ?\[[\w:]{1,40}\]| [A-Z]{1,5}\d{2,5})?: |^[ -]{0,8}FAIL|\.\w{1,5}:\d+(?::\d+)?: /;
/** How they conclude a run that failed. */
const FAILED_RUN =
  /^(?:[\w.]{0,80}(?:Error|Exception): |(?:error|fatal)(?:\[\w+\])?: |FAIL(?:ED)?\b|npm (?:ERR!|error) |make[^ ]{0,8} \*\*\* |[ =]*(?:Tests?:? +)?[1-9]\d* fail(?:ed|ing)\b)|: command not found$/m;
const CONCLUSION_LENGTH = 400;

/** The distinct lines of `text` that report an error. */
export function errorLines(text: string): string[] {
  const lines = new Set<string>();
  ERROR_WORDS.lastIndex = 0;
  for (let match; (match = ERROR_WORDS.exec(text));) {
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

/** The first `most` of these error lines, still in order, with diagnostics chosen before the rest. */
export function mostTelling(lines: string[], most: number): string[] {
  const diagnostics = lines.filter((line) => DIAGNOSTIC.test(line));
  const chosen = new Set([...new Set([...diagnostics, ...lines])].slice(0, most));
  return lines.filter((line) => chosen.has(line));
}

export function endsInFailure(output: string): boolean {
  return FAILED_RUN.test(tail(output, CONCLUSION_LENGTH));
}
