import { SECTION } from "../sections.js";
import { CLASS_CODES, CLASSES } from "./characters.js";
import type { State } from "./patterns.js";

/** The most cuts that a pattern holds at once. */
export const MAX_HELD = 3;

// Indexes are masked with these, which spares V8 its own check of each.
const BYTES = 4 * SECTION - 1;
const CUTS = 2 * SECTION - 1;
const ROWS = 0x3f00;

/** Stands for a byte that continues a character. The first byte becomes this plus 1 plus its class. */
const CONTINUES = 0x80;

export interface Scanner {
  /** Where the caller puts a section's UTF-8. Scanning overwrites it. */
  section: Uint8Array;
  /** Where the pieces start and end. */
  cuts: Int32Array;
  /** Makes ready for a new text. */
  reset: () => void;
  /**
   * Reads on through the section's `size` bytes, whose first has the position `offset`. Gives the
   * number of cuts that are now certain. They are listed from index 1 on, and then those still held.
   */
  scan: (size: number, offset: number, isAscii: boolean, endsText: boolean) => number;
}

/** A move is its next state's row (a multiple of 256), the cuts that it confirms (× 4), and its hold. */
function compile(start: State): Uint16Array {
  const states = [start];
  const moves = new Uint16Array(ROWS + 256);
  // The loop also visits the states that it adds.
  for (const [index, state] of states.entries()) {
    const row = moves.subarray(256 * index);
    // A move that holds nothing writes its position past the cuts that can be held.
    row[CONTINUES] = 256 * index + MAX_HELD;
    for (const [code, next] of CLASSES.entries()) {
      const { to, hold = MAX_HELD, confirm = 0 } = state(next);
      if (!states.includes(to)) states.push(to);
      row[CONTINUES + 1 + code] = 256 * states.indexOf(to) + 4 * confirm + hold;
    }
    for (let byte = 0; byte < 0x80; byte++) row[byte] = row[CONTINUES + 1 + CLASS_CODES[byte]!]!;
  }
  return moves;
}

/** Runs a pattern from a table. The loop has no branch for the processor to mispredict. */
export function createScanner(pattern: State): Scanner {
  const moveTable = compile(pattern);
  const classTable = CLASS_CODES;
  const section = new Uint8Array(BYTES + 1);
  const cutList = new Int32Array(CUTS + 1);
  const endColumn = CONTINUES + 1 + CLASSES.indexOf("end");
  let lastMove = 0;

  /** Replaces the bytes of each character beyond ASCII with their columns in the table. */
  function classify(size: number): void {
    // V8 treats a table as a constant only if it is read from the closure outside the loop.
    const bytes = section;
    const classes = classTable;
    for (let at = 0; at < size; at++) {
      const lead = bytes[at & BYTES]!;
      if (lead < 0x80) continue;
      const start = at;
      let code = lead & (0x7f >> Math.clz32(~lead << 24));
      for (let more = lead << 1; more & 0x80; more <<= 1) {
        code = (code << 6) | (bytes[++at & BYTES]! & 63);
        bytes[at & BYTES] = CONTINUES;
      }
      bytes[start & BYTES] = CONTINUES + 1 + classes[code]!;
    }
  }

  function run(size: number, offset: number): number {
    const bytes = section;
    const moves = moveTable;
    const cuts = cutList;
    const end = size | 0;
    const first = offset | 0;
    let move = lastMove | 0;
    let free = 1;
    for (let at = 0; at < end; at++) {
      move = moves[(move & ROWS) | bytes[at & BYTES]!]!;
      cuts[(free + (move & 3)) & CUTS] = first + at;
      free = (free + ((move >> 2) & 7)) | 0;
    }
    lastMove = move;
    return free;
  }

  return {
    section,
    cuts: cutList,
    reset: () => void (lastMove = 0),
    scan(size, offset, isAscii, endsText) {
      if (!isAscii) classify(size);
      if (endsText) section[size++] = endColumn;
      return run(size, offset) - 1;
    },
  };
}
