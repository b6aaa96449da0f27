// An allow rule must be sure of all that a command line runs; a deny rule need only suspect it.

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

const PIECE =
  /(?<harmless>\d?>&\d(?![^\s;&|])|\d?>[ ]?\/dev\/null(?![^\s;&|]))|(?<separator>[;&|\n])|(?<space>[ \t]+)|'[^']*'|"(?:\\.|\$(?![({[])|[^"\\$`])*"|\\[^\n]|\$\{\w+\}|(?<opaque>[`()<>"'\\\r]|\$['"{[]|(?<![^\s;&|])#)|[^]/gs;

/**
 * The simple commands of a line. Undefined where it may do more than they show: a substitution,
 * a redirection, a subshell, a comment, or a quote that never closes.
 */
export function simpleCommands(line: string): string[] | undefined {
  const commands: string[] = [];
  let current = "";
  for (const { 0: piece, groups = {} } of line.matchAll(PIECE)) {
    if (groups.opaque) return undefined;
    if (groups.separator) {
      commands.push(current);
      current = "";
    } else if (!groups.harmless) current += groups.space ? " " : piece;
  }
  return [...commands, current].map((command) => command.trim()).filter(Boolean);
}

const RUNS_ITS_ARGUMENTS =
  /^(\w+=|\d*[<>]|(\S*\/)?(sudo|doas|env|xargs|find|time|timeout|nice|nohup|watch|command|builtin|exec|eval|(ba|z|da)?sh|if|then|elif|else|while|until|do|!|\{) )/;

/** Whether any part of the line looks like the pattern, with quotes and wrappers seen through. */
export function mayRun(pattern: string, line: string): boolean {
  const plain = (text: string): string =>
    text.replace(/\\\n|\$?["']|\\/g, "").replace(/[^\S\n]+/g, " ");
  const wanted = plain(pattern);
  const whole = plain(line);
  return [whole, ...whole.split(/[;&|\n()`]/)].some((part) => {
    const command = part.trim();
    const bare = command.replace(/^[^ ]*\//, "");
    if ([command, bare, bare.replace(/ ?[<>]/, " ")].some((form) => matchesCommand(wanted, form))) {
      return true;
    }
    const isWrapped = RUNS_ITS_ARGUMENTS.test(command);
    return isWrapped && ["* ", "*/"].some((start) => matchesCommand(start + wanted, command));
  });
}
