import { CLASS_CODES, CLASSES } from "./characters.js";
import type { State } from "./patterns.js";

/** The most code units that are scanned at once. */
export const SECTION = 16_384;
/** The most cuts that a pattern holds at once. */
export const MAX_HELD = 3;

// Indexes are masked with these, which spares V8 its own check of each.
const BYTES = 4 * SECTION - 1;
const CUTS = 2 * SECTION - 1;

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

/**
 * The table has a row of 64 cells for each byte. A state's cell has the next state. The cell 32
 * further on has the cuts that the move confirms (× 4), and its hold.
 */
function compile(start: State): Uint8Array {
  const states = [start];
  const moves = new Uint8Array(64 * 256 + 512);
  function set(byte: number, state: number, to: number, hold = MAX_HELD, confirm = 0): void {
    moves[64 * byte + state] = to;
    // A move that holds nothing writes its position past the cuts that can be held.
    moves[64 * byte + state + 32] = 4 * confirm + hold;
  }
  // The loop also visits the states that it adds.
  for (const [index, state] of states.entries()) {
    set(CONTINUES, index, index);
    for (const [code, next] of CLASSES.entries()) {
      const { to, hold, confirm } = state(next);
      if (!states.includes(to)) states.push(to);
      set(CONTINUES + 1 + code, index, states.indexOf(to), hold, confirm);
    }
  }
  for (let byte = 0; byte < 0x80; byte++) {
    const row = 64 * (CONTINUES + 1 + CLASS_CODES[byte]!);
    moves.copyWithin(64 * byte, row, row + 64);
  }
  return moves;
}

/** Runs a pattern from a table. The loop has no branch for the processor to mispredict. */
export function createScanner(pattern: State): Scanner {
  const moveTable = compile(pattern);
  const classTable = CLASS_CODES;
  const section = new Uint8Array(BYTES + 1);
  const cutList = new Int32Array(CUTS + 1);
  const endRow = CONTINUES + 1 + CLASSES.indexOf("end");
  let lastState = 0;

  /** Replaces the bytes of each character beyond ASCII with their rows in the table. */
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
    let state = lastState & 255;
    let free = 1;
    for (let at = 0; at < end; at++) {
      const cell = (bytes[at & BYTES]! << 6) + state;
      const move = moves[cell + 32]!;
      state = moves[cell]!;
      cuts[(free + (move & 3)) & CUTS] = (first + at) | 0;
      free = (free + (move >> 2)) | 0;
    }
    lastState = state;
    return free;
  }

  return {
    section,
    cuts: cutList,
    reset: () => void (lastState = 0),
    scan(size, offset, isAscii, endsText) {
      if (!isAscii) classify(size);
      if (endsText) section[size++] = endRow;
      return run(size, offset) - 1;
    },
  };
}
