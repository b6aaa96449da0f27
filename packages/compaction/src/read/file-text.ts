// A file's text as the agent last knew it: what it read and wrote, less the lines since replaced.
import { GAP, type FileLine } from "./facts.js";

/** Beyond this the oldest lines are forgotten, so that each operation takes bounded time. */
const MOST_LINES = 4000;
/** A shorter line, such as a closing brace, could stand anywhere in a file. */
const TELLING_LENGTH = 12;
/** An edit draws attention to this many lines on either side. */
const NEARBY = 20;
const NUMBERED = /^ {0,8}(\d{1,7})(?:→|\t|: ?| ?\| ?|$)/;

type Origin = Pick<FileLine, "at" | "keptIn" | "isWritten">;

export const gap: FileLine = { text: GAP, at: 0, among: 1 };
export const isGap = (line: FileLine): boolean => line.text === GAP;

function toLines(text: string, origin: Origin): FileLine[] {
  const texts = text.split(/\r?\n/);
  return texts.map((each) => ({
    text: each,
    at: origin.at,
    among: texts.length,
    isWritten: origin.isWritten,
    keptIn: origin.keptIn,
  }));
}

function tidy(lines: FileLine[]): FileLine[] {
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
  firstLine: number | undefined,
): FileLine[] {
  const lines = toLines(text.trimEnd(), origin);
  const numbers = lines.map((line) => NUMBERED.exec(line.text));
  const rising = numbers.filter(
    (match, at) => match && Number(match[1]) === Number(numbers[at - 1]?.[1]) + 1,
  );
  if (rising.length < 1 || rising.length < (lines.length - 3) * 0.6) {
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

/** `known` after some of the file's lines were shown again, perhaps changed. */
export function withView(known: readonly FileLine[], shown: readonly FileLine[]): FileLine[] {
  const texts = new Set(shown.map(({ text }) => text));
  const isRepeat = (line: FileLine | undefined): boolean =>
    line !== undefined && !isGap(line) && texts.has(line.text);
  // Two repeated lines together are taken for the same place, and what lay between such places is stale.
  const anchors = known.flatMap((line, at) =>
    line.text.length >= TELLING_LENGTH &&
    isRepeat(line) &&
    (isRepeat(known[at - 1]) || isRepeat(known[at + 1]) || known.length < 4)
      ? at
      : [],
  );
  const stale = new Set(anchors);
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

/** Where `before` starts in `known`, from `from` on. It may begin and end inside a line. */
function locate(known: readonly FileLine[], before: readonly string[], from: number): number {
  const last = before.length - 1;
  const matchesAt = (start: number): boolean =>
    before.every((text, offset) => {
      const line = known[start + offset];
      if (!line || isGap(line)) return false;
      if (last === 0) return line.text.includes(text);
      return offset === 0
        ? line.text.endsWith(text)
        : offset === last
          ? line.text.startsWith(text)
          : line.text === text;
    });
  for (let start = from; start + last < known.length; start++) if (matchesAt(start)) return start;
  return -1;
}

/** Where the place is not known whole, every line that may have been replaced goes. */
function withUnplacedEdit(
  known: readonly FileLine[],
  before: readonly string[],
  added: FileLine[],
): FileLine[] {
  const whole = new Set(
    before.map((text) => text.trim()).filter((text) => /[\p{L}\p{N}]/u.test(text)),
  );
  const ends = [before[0], before.at(-1)]
    .map((text = "") => text.trim())
    .filter((text) => whole.has(text));
  const isStale = ({ text }: FileLine): boolean =>
    whole.has(text.trim()) || ends.some((end) => text.includes(end));
  const found = known.findIndex(isStale);
  const place = found === -1 ? known.length : found;
  const rest = known.map((line) => (isStale(line) ? gap : line));
  return [...rest.slice(0, place), gap, ...added, gap, ...rest.slice(place)];
}

export function withEdit(
  known: readonly FileLine[],
  edit: { before: string; after: string; isEverywhere?: boolean },
  origin: Origin,
): FileLine[] {
  const before = edit.before.split(/\r?\n/);
  let start = edit.before === "" ? -1 : locate(known, before, 0);
  // A patch may mean any one of several places that read alike.
  const isAmbiguous = start !== -1 && !edit.isEverywhere && locate(known, before, start + 1) !== -1;
  if (start === -1 || isAmbiguous)
    return tidy(withUnplacedEdit(known, before, toLines(edit.after, origin)));

  const lines: FileLine[] = [];
  let from = 0;
  for (; start !== -1; start = edit.isEverywhere ? locate(known, before, from) : -1) {
    const end = start + before.length;
    const old = known
      .slice(start, end)
      .map(({ text }) => text)
      .join("\n");
    for (const line of known.slice(from, start)) lines.push(line);
    for (const line of toLines(old.split(before.join("\n")).join(edit.after), origin))
      lines.push(line);
    if (!edit.isEverywhere) {
      for (const near of known.slice(Math.max(0, start - NEARBY), end + NEARBY)) {
        if (!isGap(near))
          Object.assign(near, { at: origin.at, among: Math.min(near.among, 2 * NEARBY) });
      }
    }
    from = end;
  }
  return tidy(lines.concat(known.slice(from)));
}
