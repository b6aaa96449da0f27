// What an edit leaves of a file's known text. Each run of lines between gaps stays true of the file.
import type { FileLine } from "./facts.js";
import { gap, isGap, isTelling, NEARBY, tidy, toLines, type Origin } from "./file-text.js";

interface Span {
  from: number;
  to: number;
}

/** Where the replaced text may stand among the known lines. It `isWhole` unless it runs on into a gap. */
interface Place extends Span {
  isWhole: boolean;
}

const squashed = (text: string): string => text.replace(/\s+/g, "");

function runsOf(known: readonly FileLine[]): Span[] {
  const runs: Span[] = [];
  for (const [at, line] of known.entries()) {
    const run = runs.at(-1);
    if (isGap(line)) continue;
    if (run?.to === at) run.to++;
    else runs.push({ from: at, to: at + 1 });
  }
  return runs;
}

/** `texts` are those of the known lines. `before` may begin and end inside a line. */
function placesOf(
  runs: readonly Span[],
  texts: readonly string[],
  before: readonly string[],
): Place[] {
  const last = before.length - 1;
  function matches(text: string, offset: number): boolean {
    const part = before[offset] ?? "";
    if (offset === 0) return last === 0 ? text.includes(part) : text.endsWith(part);
    return offset === last ? text.startsWith(part) : text === part;
  }
  const places: Place[] = [];
  for (const run of runs) {
    const lastStart = run.to === texts.length ? run.to - before.length : run.to - 1;
    for (let start = run.from === 0 ? 0 : run.from - last; start <= lastStart; start++) {
      const [from, to] = [Math.max(start, run.from), Math.min(start + before.length, run.to)];
      let at = from;
      while (at < to && matches(texts[at] ?? "", at - start)) at++;
      // Any line follows a line break, so that alone is no match.
      const isTrivial = to - from === 1 && before[from - start] === "";
      if (at === to && !isTrivial) places.push({ from, to, isWhole: to - from === before.length });
    }
  }
  return places;
}

function without(known: readonly FileLine[], places: readonly Span[]): FileLine[] {
  const lines = [...known];
  for (const { from, to } of places) lines.fill(gap, from, to);
  return lines;
}

/** Where its one place is not known, every line that it may have replaced goes. Many tools ignore spaces. */
function withUnplacedEdit(
  known: readonly FileLine[],
  old: readonly string[],
  added: FileLine[],
): FileLine[] {
  const [texts, before] = [known.map(({ text }) => squashed(text)), old.map(squashed)];
  const places: Span[] = before.some(Boolean) ? placesOf(runsOf(known), texts, before) : [];
  let likely = places.filter(({ from, to }) => known.slice(from, to).some(isTelling));
  if (likely.length === 0) {
    // The file may have changed unseen, so that no run agrees with the edit.
    const quoted = new Set(before.filter((text) => /[\p{L}\p{N}]/u.test(text)));
    const ends = [before[0], before.findLast(Boolean)].filter((end) => quoted.has(end ?? ""));
    const isQuoted = (text: string): boolean =>
      quoted.has(text) || ends.some((end = "") => text.includes(end));
    likely = texts.flatMap((text, at) => (isQuoted(text) ? { from: at, to: at + 1 } : []));
  }
  const rest = without(known, places.concat(likely));
  if (added.length !== old.length) for (const line of rest) line.number = undefined;
  const [first, last] = [likely[0]?.from ?? 0, likely.at(-1)?.to ?? Infinity];
  const place = last - first <= old.length + 2 ? first : rest.length;
  return [...rest.slice(0, place), gap, ...added, gap, ...rest.slice(place)];
}

export function withEdit(
  known: readonly FileLine[],
  edit: { before: string; after: string; isEverywhere?: boolean },
  origin: Origin,
): FileLine[] {
  const [old = "", fresh = ""] = [edit.before, edit.after].map((text) =>
    text.replaceAll("\r\n", "\n"),
  );
  const before = old.split("\n");
  const texts = known.map(({ text }) => text);
  const places = old === "" ? [] : placesOf(runsOf(known), texts, before);
  const whole = places.filter(({ isWhole }) => isWhole);
  // A patch may mean any one of several places that read alike.
  const overlap = whole.some(({ from }, at) => from < (whole[at - 1]?.to ?? 0));
  if (whole.length === 0 || overlap || (whole.length > 1 && !edit.isEverywhere))
    return tidy(withUnplacedEdit(known, before, toLines(fresh, origin)));

  // A run that ends or begins with part of the old text may be another copy of the same place.
  const rest = without(
    known,
    places.filter(({ isWhole }) => !isWhole),
  );
  const lines: FileLine[] = [];
  let [next, shift] = [0, 0];
  function keepUpTo(end: number): void {
    for (const line of rest.slice(next, end))
      lines.push(line.number && shift ? { ...line, number: line.number + shift } : line);
  }
  for (const { from, to } of whole) {
    for (const near of edit.isEverywhere ? [] : rest.slice(Math.max(0, from - NEARBY), to + NEARBY))
      if (!isGap(near))
        Object.assign(near, { at: origin.at, among: Math.min(near.among, 2 * NEARBY) });
    keepUpTo(from);
    const added = toLines(texts.slice(from, to).join("\n").split(old).join(fresh), origin);
    const first = known[from]?.number;
    for (const [offset, line] of added.entries())
      lines.push(Object.assign(line, { number: first && first + shift + offset }));
    [next, shift] = [to, shift + added.length - (to - from)];
  }
  keepUpTo(rest.length);
  return tidy(lines);
}
