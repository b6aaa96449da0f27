import { sectionEnd } from "../sections.js";
import * as features from "./features.js";
import { loadLookups, PARTS } from "./lookups.js";

const SECTION = 4096;

/** The expected tokens in a text. `curve` says which of the model's `logOdds` to add to each sum. */
export type Model = (text: string, curve: number) => number;

export function loadModel(logOdds: readonly number[]): Model {
  const { weights, pairs, wides, widePairs, runs, shares } = loadLookups(logOdds);
  // As constants of this closure, these are inlined with no check at each call.
  const gramIndex = features.gramIndex;
  const widePair = features.widePair;
  const unitOf = features.unitOf;
  const utf8 = new TextEncoder();
  /** A section as one symbol a character, which for ASCII is just its UTF-8. */
  const symbols = new Uint8Array(3 * SECTION + 1);
  /** The further weights of each character. All zero, except while a section has more than ASCII. */
  const extras = new Int32Array(SECTION);
  // What one section leaves for the next.
  let lastPair = 0;
  let lastRun = 0;
  let lastRarity = 0;

  /** Turns the UTF-8 in `symbols` into symbols and extras, and gives their number. */
  function readWide(size: number): number {
    const bytes = symbols;
    const extraTable = extras;
    const wideTable = wides;
    const pairTable = widePairs;
    let length = 0;
    for (let at = 0, before = 0; at < size; length++) {
      let code = bytes[at++]!;
      if (code < 0x80) {
        bytes[length] = code;
      } else {
        const more = Math.clz32(~code << 24) - 1;
        code &= 0x3f >> more;
        for (const end = at + more; at < end; at++) code = (code << 6) | (bytes[at]! & 63);
        code = unitOf(code);
        const own = wideTable[code]!;
        bytes[length] = own >> 13;
        extraTable[length] = own + pairTable[widePair(before, code)]!;
      }
      before = code;
    }
    return length;
  }

  function countSection(length: number, curveStart: number): number {
    // V8 treats a table as a constant only if it is read from the closure outside the loop.
    const text = symbols;
    const extraTable = extras;
    const gramTable = weights;
    const pairTable = pairs;
    const runTable = runs;
    const shareTable = shares;
    let pair = lastPair | 0;
    let run = lastRun | 0;
    /** Twice the rarity. */
    let rarity = lastRarity | 0;
    let parts = 0;
    for (let block = 0; block < length; block += features.BLOCK) {
      const felt = Math.min(Math.max(rarity >> 1, features.MIN_RARITY), features.MAX_RARITY);
      const end = Math.min(block + features.BLOCK, length) | 0;
      rarity = (rarity - (rarity >> 2)) | 0;
      for (let at = block; at < end; at++) {
        pair = ((pair << 8) | text[at]!) & 0xffff;
        const shared = pairTable[pair]!;
        run = runTable[(run & 0x1fff) | ((shared >> 13) & 7)]!;
        const both = (shared + extraTable[at]!) | 0;
        rarity = (rarity + (both >> 22)) | 0;
        const gram = gramTable[gramIndex(pair, text[at + 1]!)]!;
        const sum = both + gram + (run >> 16) + (felt & ((shared << 15) >> 31));
        parts = (parts + shareTable[curveStart | (sum & 0x1fff)]!) | 0;
      }
    }
    lastPair = pair;
    lastRun = run;
    lastRarity = rarity;
    return parts;
  }

  return (text, curve) => {
    lastPair = lastRarity = 0;
    lastRun = features.START_STATE << 3;
    let parts = 0;
    for (let start = 0, end: number; start < text.length; start = end) {
      end = sectionEnd(text, start, SECTION);
      const { written } = utf8.encodeInto(text.slice(start, end), symbols);
      const isAscii = written === end - start;
      const length = isAscii ? written : readWide(written);
      symbols[length] = features.AFTER_TEXT;
      parts += countSection(length, curve << 13);
      if (!isAscii) extras.fill(0, 0, length);
    }
    return parts / PARTS;
  };
}
