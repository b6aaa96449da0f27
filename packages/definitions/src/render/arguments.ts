import type { Values } from "../types.js";

// Shell libraries reject or mangle prose, which arguments mostly are. So here a quote that never
// closes, an apostrophe in a word, and the backslashes of a Windows path are ordinary characters.
const QUOTED = /"((?:\\.|[^"\\])*)"|(?<![\p{L}\p{N}])'([^']*)'|\\([\s"'\\])/gsu;
const WORD = new RegExp(`(?:${QUOTED.source}|\\S)+`, "gsu");

export interface Word {
  /** Without its quotes. */
  text: string;
  /** As typed, with the whitespace after it. */
  typed: string;
}

export function splitArguments(argumentText: string): Word[] {
  const matches = [...argumentText.matchAll(WORD)];
  return matches.map(({ 0: word, index }, at) => ({
    text: word.replace(
      QUOTED,
      (_, double?: string, single?: string, escaped?: string) =>
        double?.replace(/\\(["\\])/g, "$1") ?? single ?? escaped ?? "",
    ),
    typed: argumentText.slice(index, matches[at + 1]?.index),
  }));
}

export function valueOf(values: Values | undefined, name: string): string | undefined {
  return values && Object.hasOwn(values, name) ? values[name]?.toString() : undefined;
}

/** Replaces each `${name}` from `args`, else from `vars`, else with nothing, in one pass. */
export function substituteArguments(
  template: string,
  args: Values = {},
  vars: Values = {},
): string {
  return template.replace(
    /\$\{([\p{L}\p{N}_.-]+)\}/gu,
    (_, name: string) => valueOf(args, name) ?? valueOf(vars, name) ?? "",
  );
}

/** Reads a typed `/name arguments`. Undefined for any other text. */
export function parseInvocation(input: string): { slug: string; argumentText: string } | undefined {
  const [whole, slug] = /^\s*\/([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:-]*)(?!\S)/u.exec(input) ?? [];
  return whole && slug ? { slug, argumentText: input.slice(whole.length).trim() } : undefined;
}
