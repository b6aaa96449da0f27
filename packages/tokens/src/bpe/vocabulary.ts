import type { MergeTable } from "./merge-table.js";

/** The token of exactly the bytes from `start` to `end`, or -1. */
export type FindToken = (view: DataView, start: number, end: number) => number;

export interface Vocabulary extends Pick<MergeTable, "findRank"> {
  /** Each token's length in bytes. */
  lengths: Uint16Array;
  tokenOfByte: Int32Array;
  /** The token that the merge of each rank makes. Without it, a token is its own rank. */
  tokenOfRank?: Int32Array;
  /** With it, merging starts from characters. One for which it gives -1 falls back to its bytes. */
  findCharacter?: (view: DataView, at: number) => number;
  /** With it, a piece that is a token is taken as it is, whatever its merges would give. */
  findPiece?: FindToken;
}

/** The bytes of each token, with eight to spare at the end. An unused id has the length 0. */
export interface Spellings {
  bytes: DataView;
  starts: Int32Array;
  lengths: Uint16Array;
}
