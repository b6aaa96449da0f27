// An allow rule must be sure of all that a command line runs, so only plain lines can match one.

/** `*` stands for any text. Linear, whatever the pattern. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** `git add:*` and `git add *` cover `git add` with any arguments or none, but not `git addx`. */
export function matchesCommand(pattern: string, command: string): boolean {
  const prefix = /[: ]\*$/.test(pattern) ? pattern.slice(0, -2) : undefined;
  const forms = prefix === undefined ? [pattern] : [pattern, prefix, `${prefix} *`];
  return forms.some((form) => matchesWildcard(form, command));
}

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;

/** `"./run.sh"` is `./run.sh`. Quotes that change a word's meaning stay. */
export function withoutIdleQuotes(command: string): string {
  return command.replace(QUOTED, (piece) => /^["']([\w@%+:./-]+)["']$/.exec(piece)?.[1] ?? piece);
}

const PIECE = new RegExp(
  [
    /(?<ignored>\d?>&\d(?![^\s;&|])|\d?> ?\/dev\/null(?![^\s;&|])|\\\n)/,
    // Only a comment that would also be harmless in a shell that has none.
    /(?<comment>(?<![^\s;&|]|\\\n)#[^\n\r;&|$`()<>"'\\]*(?![^\n]))/,
    /(?<separator>[;&|\n])|(?<space>[ \t](?:[ \t]|\\\n)*)/,
    /'[^']*'|"(?:\\[^]|\$\{\w+\}|\$(?![({[\\])|[^"\\$`])*"|\\[^]|\$\{\w+\}/,
    /(?<opaque>[`()<>"'\\\r]|\$['"{[\\]|(?<![^\s;&|])#)|[^]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/**
 * The simple commands of a line. Undefined where it may do more than they show: a substitution,
 * a redirection, a subshell, or a quote that never closes.
 */
export function simpleCommands(line: string): string[] | undefined {
  const commands: string[] = [];
  let current = "";
  for (const { 0: piece, groups = {} } of line.matchAll(PIECE)) {
    if (groups.opaque) return undefined;
    if (groups.separator) {
      commands.push(current);
      current = "";
    } else if (!groups.ignored && !groups.comment) current += groups.space ? " " : piece;
  }
  return [...commands, current].map((command) => command.trim()).filter(Boolean);
}
