import type { Dialect } from "../types.js";
import type { Fill } from "./placeholders.js";

/** A marker in a body that asks for a command's output or a file's text. */
export interface Inclusion {
  type: "shell" | "file";
  start: number;
  end: number;
  /** Where the command or path lies within the marker. */
  inner: [start: number, end: number];
}

// Code is matched so that it is passed over: `@param` or !`cmd` in a sample asks for nothing.
const MARKDOWN =
  /^```![ \t]*\n(?<fenced>[^]*?)(?:\n```[ \t]*$|(?<unclosed>(?![^])))|^[ \t]*(?<fence>`{3,}(?!`)|~{3,}(?!~))[^]*?(?:^[ \t]*\k<fence>|(?![^]))|(?<!\S)!`(?<shell>[^`\n]+)`|`[^`\n]+`|(?<![^\s(])@(?<file>[\w.~/${}-]*[\w}])/dgm;
// One level of inner braces is enough for `{{args}}`'s two and for awk.
const GEMINI = /(?<sign>[!@])\{(?<inner>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}/dg;

export function findInclusions(body: string, dialect: Dialect): Inclusion[] {
  if (dialect !== "claude" && dialect !== "opencode" && dialect !== "gemini") return [];
  return [...body.matchAll(dialect === "gemini" ? GEMINI : MARKDOWN)].flatMap((match) => {
    const { fenced, shell, file, inner, unclosed } = match.indices?.groups ?? {};
    const range = fenced ?? shell ?? file ?? inner;
    if (!range || unclosed) return [];
    const type = file || match.groups?.sign === "@" ? "file" : "shell";
    return { type, start: match.index, end: match.index + match[0].length, inner: range };
  });
}

/** The stretch of the body from `start` to `end`, with these fills made. */
export function applyFills(body: string, fills: Fill[], start = 0, end = body.length): string {
  let text = "";
  let at = start;
  for (const fill of fills) {
    text += body.slice(at, fill.start) + fill.text;
    at = fill.end;
  }
  return text + body.slice(at, end);
}

/**
 * A POSIX command with its placeholders filled. An argument that is more than a plain word travels
 * in a variable: the shell never parses a variable's value, whatever quoting surrounds its use.
 * Undefined where an argument would name the program to run.
 */
export function toCommand(
  body: string,
  [start, end]: Inclusion["inner"],
  fills: Fill[],
): string | undefined {
  let namesProgram = false;
  let assignments = "";
  let quote = "";
  let at = start;
  const quoted = fills.map((fill, index) => {
    const before = body.slice(at, fill.start);
    for (const [token] of before.matchAll(/\\[^']|["']/g)) {
      if (token === quote) quote = "";
      else if (!quote && token.length === 1) quote = token;
    }
    const lead = before.replace(/["']$/, "").replace(/(?<! ) +$/, "");
    namesProgram ||=
      fill.isArgument && (lead ? /([;&|]|\$\(|(?<!\\)\n)$/.test(lead) : at === start);
    at = fill.end;
    if (!fill.isArgument || /^[\w@%+:,./-]*$/.test(fill.text)) return fill;
    assignments += `windrow_${index}='${fill.text.replaceAll("'", "'\\''")}'; `;
    return { ...fill, text: `${quote}"\${windrow_${index}}"${quote}` };
  });
  return namesProgram ? undefined : assignments + applyFills(body, quoted, start, end);
}
