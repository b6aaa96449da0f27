import { CLASS_CODES, CLASSES } from "./characters.js";
import type { State } from "./patterns.js";

/** The most cuts that a pattern holds at once. */
export const MAX_HELD = 3;

export interface Scanner {
  /** Makes ready for a new text. */
  reset: () => void;
  /**
   * Reads on through `bytes[at..end)`, whole characters of UTF-8, and gives the number of cuts that
   * are now certain. They are in the list from index 1 on, followed by those that are still held.
   */
  scan: (bytes: Uint8Array, at: number, end: number, endsText: boolean) => number;
}

/** A move is its next state's row (a multiple of 32), the cuts that it confirms (× 4), and its hold. */
function compile(start: State): Uint16Array {
  const states = [start];
  const moves: number[] = [];
  // The loop also visits the states that it adds.
  for (const [row, state] of states.entries()) {
    for (const [column, next] of CLASSES.entries()) {
      // A move that holds nothing writes its position past the cuts that can be held.
      const { to, hold = MAX_HELD, confirm = 0 } = state(next);
      if (!states.includes(to)) states.push(to);
      moves[32 * row + column] = 32 * states.indexOf(to) + 4 * confirm + hold;
    }
  }
  return new Uint16Array(moves);
}

/** Runs a pattern from a table. The loop has no branch for the processor to mispredict on ASCII. */
export function createScanner(pattern: State, cutList: Int32Array): Scanner {
  const moveTable = compile(pattern);
  const classTable = CLASS_CODES;
  const endClass = CLASSES.indexOf("end");
  let lastMove = 0;

  function run(bytes: Uint8Array, at: number, end: number): number {
    // V8 treats a table as a constant only if it is read from the closure outside the loop.
    const moves = moveTable;
    const classes = classTable;
    const cuts = cutList;
    let move = lastMove | 0;
    let free = 1;
    while (at < end) {
      const start = at;
      let code = bytes[at++]!;
      if (code >= 0x80) {
        const stop = start + Math.clz32(~code << 24);
        code &= 0x7f >> (stop - start);
        while (at < stop) code = (code << 6) | (bytes[at++]! & 63);
      }
      move = moves[(move & ~31) | classes[code]!]!;
      cuts[free + (move & 3)] = start;
      free += (move >> 2) & 7;
    }
    lastMove = move;
    return free - 1;
  }

  return {
    reset: () => void (lastMove = 0),
    scan(bytes, at, end, endsText) {
      const count = run(bytes, at, end);
      if (!endsText) return count;
      const move = moveTable[(lastMove & ~31) | endClass]!;
      cutList[count + 1 + (move & 3)] = end;
      return count + ((move >> 2) & 7);
    },
  };
}
