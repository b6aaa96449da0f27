// Runs a pattern over UTF-8 as a state machine. Its table is filled in as the text needs it.
import { characterSize, readCodePoint } from "../bpe/utf8.js";
import { unsupported } from "./file.js";
import { END, type Pattern } from "./pattern.js";
import { compileProgram } from "./program.js";

export interface Matcher {
  /** The end of the match that begins at `start`, or `start` if none does. */
  match: (bytes: Uint8Array, start: number, end: number) => number;
  /** Makes ready for other text. */
  reset: () => void;
}

// The table has a row for each state, and a column for each class of characters that the pattern
// treats alike. A move is the place of the next state's row, plus flags. It is 0 until it is learned.
const COLUMNS = 256;
const MAX_STATES = 4096;
const ENDS_MATCH = 1;
const LEARNED = 2;
const FAILED_ROW = 0;
const START_ROW = COLUMNS;
/** Column 0 is for characters not met before, and stays empty. */
const END_COLUMN = 1;
/** An attempt that fails after more bytes than this is worth remembering. */
const LONG_FAILURE = 64;
const NO_TRAIL = new Int32Array(0);

export function createMatcher(pattern: Pattern, place: string): Matcher {
  const program = compileProgram(pattern, place);
  const columnOfCode = new Uint8Array(0x110000);
  const columns = new Map<string, number>();
  const states: number[][] = [[], [program.start]];
  const rows = new Map(states.map((paths, state) => [paths.join(), state * COLUMNS]));
  let moves = new Int32Array(32 * COLUMNS);
  // The rows that the last long failure went through. An attempt that meets it will fail too, and
  // so stops: without that, `\s+$` would read a run of spaces again from each of them.
  let trail = NO_TRAIL;
  let trailStart = 0;
  let trailEnd = 0;

  function findColumn(code: number): number {
    if (code === END) return END_COLUMN;
    if (columnOfCode[code] !== 0) return columnOfCode[code]!;
    const key = program.sets.map((set) => Number(set(code))).join("");
    const column = columns.get(key) ?? END_COLUMN + 1 + columns.size;
    if (column === COLUMNS) throw unsupported(place, "a pattern with so many kinds of character");
    columns.set(key, column);
    return (columnOfCode[code] = column);
  }

  function findRow(paths: number[]): number {
    const known = rows.get(paths.join());
    if (known !== undefined) return known;
    if (states.length === MAX_STATES) throw unsupported(place, "a pattern with so many states");
    const row = (states.push(paths) - 1) * COLUMNS;
    rows.set(paths.join(), row);
    if (row === moves.length) {
      const larger = new Int32Array(2 * row);
      larger.set(moves);
      moves = larger;
    }
    return row;
  }

  function findMove(row: number, code: number): number {
    const cell = row + findColumn(code);
    if (moves[cell] === 0) {
      const { paths, isMatch } = program.advance(states[row / COLUMNS]!, code);
      const move = findRow(paths) | LEARNED | (isMatch ? ENDS_MATCH : 0);
      moves[cell] = move;
    }
    return moves[cell]!;
  }

  function rememberFailure(bytes: Uint8Array, start: number, end: number): void {
    trail = new Int32Array(end - start);
    trailStart = start;
    trailEnd = end;
    for (let at = start, row = START_ROW; at < end; at += characterSize(bytes[at]!)) {
      trail[at - start] = row;
      row = findMove(row, readCodePoint(bytes, at)) & -COLUMNS;
    }
  }

  function match(bytes: Uint8Array, start: number, end: number): number {
    const knownUntil = trailEnd;
    let matched = start;
    let row = START_ROW;
    let at = start;
    while (row !== FAILED_ROW) {
      if (at === end) {
        if (findMove(row, END) & ENDS_MATCH) return end;
        break;
      }
      if (at < knownUntil && trail[at - trailStart] === row) break;
      const lead = bytes[at]!;
      const code = lead < 0x80 ? lead : readCodePoint(bytes, at);
      const move = moves[row | columnOfCode[code]!]! || findMove(row, code);
      if (move & ENDS_MATCH) matched = at;
      row = move & -COLUMNS;
      at += characterSize(lead);
    }
    if (at - matched > LONG_FAILURE) rememberFailure(bytes, start, at);
    return matched;
  }

  function reset(): void {
    trail = NO_TRAIL;
    trailEnd = 0;
  }

  return { match, reset };
}
