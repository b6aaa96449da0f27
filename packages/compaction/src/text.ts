const isLowSurrogate = (text: string, index: number): boolean =>
  (text.charCodeAt(index) & 0xfc00) === 0xdc00;

/** At most `length` leading code units, never half a surrogate pair. */
export function head(text: string, length: number): string {
  return text.slice(0, Math.max(0, isLowSurrogate(text, length) ? length - 1 : length));
}

/** At most `length` trailing code units, never half a surrogate pair. */
export function tail(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(isLowSurrogate(text, start) ? start + 1 : start);
}

/** The start of `text` on one line, with an ellipsis if there was more than `length`. */
export function oneLine(text: string, length: number): string {
  // The margin is for white space that collapses; the rest of a long text is never scanned.
  const start = head(text, length * 4);
  const line = start.replace(/\s{2,}|[^\S ]|\u0085/g, " ").trim();
  return line.length > length || start.length < text.length ? `${head(line, length)}…` : line;
}

/** The start of a line, with an ellipsis after a whole word: half an id would read as another id. */
export function shortened(line: string, length: number): string {
  if (line.length <= length) return line;
  const space = line.lastIndexOf(" ", length);
  return space > length / 3 ? `${line.slice(0, space)} …` : `${head(line, length)}…`;
}

const MOST_KNOWN = 1000;

/** For functions of a name: the same few tool names and keys come up in every step. */
export function memoized<T>(of: (name: string) => T): (name: string) => T {
  const known = new Map<string, T>();
  return (name) => {
    if (known.has(name)) return known.get(name) as T;
    const value = of(name);
    if (known.size === MOST_KNOWN) known.clear();
    if (name.length <= 64) known.set(name, value);
    return value;
  };
}

/** The lower-case words of an identifier such as `readFile` or `mcp__fs__read_file`. */
export const wordsOf = memoized((identifier): readonly string[] =>
  identifier
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/),
);

/** FNV-1a with a final mix. Stored references and fingerprints depend on its exact values. */
export function hash(text: string, seed = 0x811c9dc5): number {
  let state = seed | 0;
  for (let index = 0; index < text.length; index++) {
    state = Math.imul(state ^ text.charCodeAt(index), 0x01000193);
  }
  state = Math.imul(state ^ (state >>> 15) ^ text.length, 0x85ebca6b);
  return (state ^ (state >>> 13)) >>> 0;
}
