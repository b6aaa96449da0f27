// A file's text as the agent last knew it: what it read and wrote, less the lines since replaced.
import { GAP, type FileLine } from "./facts.js";

/** Beyond this the oldest lines are forgotten, so that each operation takes bounded time. */
const MOST_LINES = 4000;
/** A shorter line, such as a closing brace, could stand anywhere in a file. */
const TELLING_LENGTH = 12;
/** An edit draws attention to this many lines on either side. */
export const NEARBY = 20;
const NUMBERED = /^ {0,8}(\d{1,7})(?:→|\t|: ?| ?\| ?|$)/;

export type Origin = Pick<FileLine, "at" | "keptIn" | "isWritten">;

export const gap: FileLine = { text: GAP, at: 0, among: 1 };
export const isGap = (line: FileLine): boolean => line.text === GAP;
export const isTelling = ({ text }: FileLine): boolean => text.trim().length >= TELLING_LENGTH;

export function toLines(text: string, origin: Origin): FileLine[] {
  const texts = text.split(/\r?\n/);
  return texts.map((each) => ({
    text: each,
    at: origin.at,
    among: texts.length,
    isWritten: origin.isWritten,
    keptIn: origin.keptIn,
  }));
}

export function tidy(lines: FileLine[]): FileLine[] {
  const ages = lines.length > MOST_LINES ? lines.map(({ at }) => at).sort((a, b) => b - a) : [];
  const oldest = ages[MOST_LINES] ?? -Infinity;
  let left = MOST_LINES;
  return lines
    .map((line) => (line.at >= oldest && (line.at > oldest || left-- > 0) ? line : gap))
    .filter((line, index, all) => !isGap(line) || index === 0 || !isGap(all[index - 1] ?? line));
}

/** The lines of a file in a tool's result, without the numbers that many tools put before them. */
export function linesShown(
  text: string,
  origin: Origin,
  { path, firstLine }: { path: string; firstLine?: number | undefined },
): FileLine[] {
  const lines = toLines(text.trimEnd(), origin);
  const numbers = lines.map((line) => NUMBERED.exec(line.text));
  const rising = numbers.filter(
    (match, at) => match && Number(match[1]) === Number(numbers[at - 1]?.[1]) + 1,
  );
  // In a table, the numbers may be its first column.
  const isTable = /\.tsv$/i.test(path) && /^\d+\t/m.test(text);
  if (isTable || rising.length < 1 || rising.length < (lines.length - 3) * 0.6) {
    if (lines[0]) lines[0].number = firstLine;
    return lines;
  }
  return lines.flatMap((line, at) => {
    const [prefix, number] = numbers[at] ?? [];
    if (prefix === undefined) return gap;
    const own = Object.assign(line, {
      text: line.text.slice(prefix.length),
      number: Number(number),
    });
    return at > 0 && Number(numbers[at - 1]?.[1]) !== own.number - 1 ? [gap, own] : own;
  });
}

export function withWrite(text: string, origin: Origin): FileLine[] {
  return tidy(toLines(text.trimEnd(), origin));
}

/** The known lines that `shown` has again. Two lines together, or one at a gap, are taken for the same place. */
function anchorsOf(known: readonly FileLine[], shown: readonly FileLine[]): number[] {
  const followers = new Map<string, Set<string | undefined>>();
  for (const [at, { text }] of shown.entries())
    followers.set(text, (followers.get(text) ?? new Set()).add(shown[at + 1]?.text));
  const isPair = (one = gap, next = gap): boolean =>
    followers.get(one.text)?.has(next.text) === true &&
    !isGap(one) &&
    !isGap(next) &&
    one.text.trim().length + next.text.trim().length >= TELLING_LENGTH;
  return known.flatMap((line, at) => {
    if (isGap(line) || !followers.has(line.text)) return [];
    const [before = gap, after = gap] = [known[at - 1], known[at + 1]];
    const isAtGap = (isGap(before) || isGap(after)) && isTelling(line);
    return isAtGap || isPair(before, line) || isPair(line, after) ? at : [];
  });
}

/** Where `known` has all of `shown`, line for line, if it has it just once. */
function placeOfRepeat(known: readonly FileLine[], shown: readonly FileLine[]): number {
  const isAt = (_: FileLine, start: number): boolean =>
    shown.every((line, offset) => !isGap(line) && known[start + offset]?.text === line.text);
  const place = shown.some(isTelling) ? known.findIndex(isAt) : -1;
  return place !== -1 && place === known.findLastIndex(isAt) ? place : -1;
}

/** `known` after some of the file's lines were shown again, perhaps changed. */
export function withView(known: readonly FileLine[], shown: readonly FileLine[]): FileLine[] {
  const again = placeOfRepeat(known, shown);
  if (again !== -1) return known.toSpliced(again, shown.length, ...shown);
  const anchors = anchorsOf(known, shown);
  const stale = new Set(anchors);
  // What lay between two such places, and is not shown now, is no longer there.
  for (const [index, at] of anchors.entries()) {
    const next = anchors[index + 1] ?? at;
    if (next - at <= NEARBY) for (let between = at; between < next; between++) stale.add(between);
  }
  const first = shown.find(({ number }) => number !== undefined)?.number;
  const last = first === undefined ? -1 : first + shown.length;
  for (const [at, { number }] of known.entries()) {
    if (number !== undefined && first !== undefined && number >= first && number < last)
      stale.add(at);
  }
  const byNumber = known.findIndex(
    ({ number }) => first !== undefined && number !== undefined && number >= first,
  );
  const place = byNumber === -1 ? (anchors[0] ?? known.length) : byNumber;
  const rest = known.map((line, at) => (stale.has(at) ? gap : line));
  return tidy([...rest.slice(0, place), gap, ...shown, gap, ...rest.slice(place)]);
}
