import { DefinitionError } from "../errors.js";
import type { Dialect, Frontmatter, Values } from "../types.js";
import { splitArguments, valueOf, type Word } from "./arguments.js";

/** A parsed file, or `{ ...definition, body }`. */
export interface Renderable {
  body: string;
  frontmatter?: Partial<Frontmatter> | undefined;
  dialect?: Dialect | undefined;
}

/** A stretch of the body and the text that takes its place. */
export interface Fill {
  start: number;
  end: number;
  text: string;
  /** Typed by the user, and so never to be run or opened. */
  isArgument: boolean;
}

interface Call {
  header: Partial<Frontmatter>;
  /** The body, with awk's fields blanked out. */
  body: string;
  typed: string;
  words: Word[];
  vars: Values;
}

interface Grammar {
  /** The value of a token: undefined if it is no placeholder, null if it has no value and stays. */
  read: (token: string) => string | null | undefined;
  /** What to add after the body, so that nothing typed is lost. */
  rest: (anyFilled: boolean) => string;
}

// Everything that any dialect may fill. `$2.40`, `$1,000` and `$5k` are prices.
const TOKEN =
  /\{\{args\}\}|\$\$|\$ARGUMENTS\[\d+\]|\$\{[^{}$\n]{1,300}\}|\$@|\$\d+(?!\d|[.,]\d|[kKMB]\b)|\$[\p{L}_][\p{L}\p{N}_]*/gu;
const AWK_PROGRAM = /\b[gm]?awk +(?:-\S{1,40} +(?:[^\s-]\S{0,80} +)?){0,6}'[^']{0,2000}'/g;

export function findFills(
  { body, frontmatter: header = {}, dialect = "claude" }: Renderable,
  argumentText: string,
  vars: Values,
): { fills: Fill[]; suffix: string } {
  const typed = argumentText.trim();
  const masked = body.replace(AWK_PROGRAM, (program) => program.replace(/\$(?=\d)/g, " "));
  const call = { header, body: masked, typed, words: splitArguments(typed), vars };
  const { read, rest } = GRAMMARS[dialect](call);
  const tokens = dialect === "claude" ? withDeclaredNames(header.argNames) : TOKEN;

  const fills: Fill[] = [];
  for (const { 0: token, index: start } of masked.matchAll(tokens)) {
    const argument = read(token);
    const text = argument ?? (token[1] === "{" ? valueOf(vars, token.slice(2, -1)) : undefined);
    if (text === undefined && argument !== null) continue;
    const end = start + token.length;
    const isEscaped = dialect === "claude" && body[start - 1] === "\\";
    if (isEscaped) fills.push({ start: start - 1, end, text: token, isArgument: false });
    else if (text !== undefined) fills.push({ start, end, text, isArgument: text === argument });
  }
  const extra = typed && rest(fills.some((fill) => fill.isArgument));
  return { fills, suffix: extra && `\n\n${extra}` };
}

/** A declared name may hold a hyphen, which would otherwise end the token. */
function withDeclaredNames(names: string[] = []): RegExp {
  const hyphenated = names.filter((name) => name.includes("-") && /^\w[\w-]*$/.test(name));
  if (hyphenated.length === 0) return TOKEN;
  const longestFirst = hyphenated.sort((a, b) => b.length - a.length).join("|");
  return new RegExp(`\\$(?:${longestFirst})(?!\\w)|${TOKEN.source}`, "gu");
}

/** The tokens such as `$1` that mean an argument, with their numbers. */
function positionsIn({ body, header }: Call, needsHeader: boolean): Map<string, number> {
  const isDeclared = Boolean(header.argumentHint || header.argNames?.length);
  const used = new Set<number>();
  for (const { 0: token, index } of body.matchAll(TOKEN)) {
    if (/^\$\d+$/.test(token) && body[index - 1] !== "\\") used.add(Number(token.slice(1)));
  }
  const positions = new Map<string, number>();
  if (!isDeclared && (needsHeader || !used.has(1))) return positions;
  // `$20` is a price, unless the body counts all the way up to it.
  for (let number = used.has(0) && needsHeader ? 0 : 1; number < 10 || used.has(number); number++) {
    if (number >= 10 && !used.has(9)) break;
    if (needsHeader || used.has(number)) positions.set(`$${number}`, number);
  }
  return positions;
}

const joined = (words: Word[]): string => words.map((word) => word.text).join(" ");
const unlessFilled = (text: string) => (anyFilled: boolean) => (anyFilled ? "" : text);

/** Takes out the `name=value` words that the body asks for. */
function takeNamed(
  words: Word[],
  isWanted: (name: string) => boolean,
): [Map<string, string>, Word[]] {
  const named = new Map<string, string>();
  const others = words.filter(({ text }) => {
    const name = text.slice(0, Math.max(0, text.indexOf("=")));
    return !(name && isWanted(name) && named.set(name, text.slice(name.length + 1)));
  });
  return [named, others];
}

const asTyped = (words: Word[]): string =>
  words
    .map((word) => word.typed)
    .join("")
    .trim();

function claude(call: Call): Grammar {
  const { header, typed, words, vars } = call;
  const positions = positionsIn(call, true);
  const base = positions.has("$0") ? 0 : 1;
  return {
    read(token) {
      if (token === "$ARGUMENTS") return typed;
      if (token.startsWith("$ARGUMENTS[")) return words[Number(token.slice(11, -1))]?.text ?? null;
      const position = positions.get(token);
      if (position !== undefined) return words[position - base]?.text ?? null;
      const name = token[1] === "{" ? token.slice(2, -1) : token.slice(1);
      const index = header.argNames?.indexOf(name) ?? -1;
      return index < 0 ? undefined : (words[index]?.text ?? valueOf(vars, name) ?? "");
    },
    rest: unlessFilled(`ARGUMENTS: ${typed}`),
  };
}

function opencode(call: Call): Grammar {
  const { typed, words } = call;
  const positions = positionsIn(call, false);
  const highest = [...positions.values()].at(-1);
  return {
    read(token) {
      const position = positions.get(token);
      if (position === undefined) return token === "$ARGUMENTS" ? typed : undefined;
      return joined(words.slice(position - 1, position === highest ? undefined : position));
    },
    rest: unlessFilled(typed),
  };
}

function pi(call: Call): Grammar {
  const { typed, words } = call;
  const positions = positionsIn(call, false);
  return {
    read(token) {
      if (token === "$ARGUMENTS" || token === "$@") return joined(words);
      const position = positions.get(token);
      if (position !== undefined) return words[position - 1]?.text ?? "";
      const [, from, length] = /^\$\{@:(\d+)(?::(\d+))?\}$/.exec(token) ?? [];
      if (!from) return undefined;
      return joined(
        words.slice(Math.max(0, Number(from) - 1)).slice(0, Number(length ?? Infinity)),
      );
    },
    rest: unlessFilled(typed),
  };
}

function codex(call: Call): Grammar {
  const { body, header, typed, words } = call;
  const positions = positionsIn(call, false);
  const tokens = new Set(body.match(TOKEN));
  const isNamed = (name: string): boolean =>
    /^[A-Z][A-Z\d_]*$/.test(name) && tokens.has(`$${name}`);
  const [named, others] = takeNamed(words, isNamed);
  // Only the hint tells an argument from `$HOME`. One in brackets is optional.
  for (const [, optional, name = ""] of header.argumentHint?.matchAll(/(\[)?\b(\w+)=/g) ?? []) {
    if (named.has(name) || !isNamed(name)) continue;
    if (!optional) throw new DefinitionError("missing_argument", `missing argument: ${name}=…`);
    named.set(name, "");
  }
  const takesOthers = positions.size > 0 || tokens.has("$ARGUMENTS");
  return {
    read(token) {
      if (token === "$ARGUMENTS") return joined(words);
      const position = positions.get(token);
      return position ? (others[position - 1]?.text ?? "") : named.get(token.slice(1));
    },
    rest: (anyFilled) => (!anyFilled ? typed : takesOthers ? "" : asTyped(others)),
  };
}

function copilot({ body, words, vars }: Call): Grammar {
  const inputOf = (token: string): string | undefined => /^\$\{input:([^:|}]+)/.exec(token)?.[1];
  const inputs = new Set(body.match(TOKEN)?.map(inputOf));
  const [named, others] = takeNamed(words, (name) => inputs.has(name));
  return {
    // An input with no value stays, so that the model can see what to ask for.
    read(token) {
      const name = inputOf(token);
      return name && (named.get(name) ?? valueOf(vars, name));
    },
    rest: () => asTyped(others),
  };
}

const GRAMMARS: Record<Dialect, (call: Call) => Grammar> = {
  claude,
  opencode,
  pi,
  codex,
  copilot,
  cursor: ({ typed }) => ({ read: () => undefined, rest: () => typed }),
  gemini: ({ typed, header }) => ({
    read: (token) => (token === "{{args}}" ? typed : undefined),
    rest: unlessFilled(header.name ? `/${header.name} ${typed}` : typed),
  }),
};
