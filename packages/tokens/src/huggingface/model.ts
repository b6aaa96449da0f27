// Reads the `model` part: the vocabulary and its merges.
import { createMergeTable } from "../bpe/merge-table.js";
import { characterSize, isContinuation, readCodePoint, SURROGATE_LEAD } from "../bpe/utf8.js";
import type { FindToken, Spellings, Vocabulary } from "../bpe/vocabulary.js";
import { show, TokensError } from "../errors.js";
import * as file from "./file.js";
import type { Splitter } from "./pre-tokenizer.js";
import { createSeams, type Seams } from "./seams.js";
import { indexTokens, spellByteLevel, spellUtf8, type Spell } from "./token-table.js";

export interface Model {
  vocabulary: Vocabulary;
  /** For decoding: a byte fallback token is its byte, and an added token is its text. */
  spellings: Spellings;
  /** Further cuts, which do not change the tokens. */
  splitters: Splitter[];
}

type Added = { id: number; content: string }[];

const MAX_MERGES = 4_000_000;
const MAX_CHARACTERS = 32_000_000;

/** The fields of `model`, if it is of a kind that is supported. */
export function checkModel(part: unknown): file.Fields {
  if (part === undefined) {
    throw new TokensError("invalid_tokenizer", 'This is not a tokenizer.json: it has no "model".');
  }
  const model = file.readFields(part, "model");
  // Old files do not name the type.
  const type = file.readString(model.type ?? (model.merges && "BPE"), "model.type");
  if (type !== "BPE") throw file.unsupported("model", `the type ${show(type)}`);
  for (const key of ["dropout", "continuing_subword_prefix", "end_of_word_suffix"]) {
    if (model[key]) throw file.unsupported("model", key);
  }
  return model;
}

/** Spells the vocabulary, and leaves room after it for the added tokens. */
function readVocab(
  vocab: file.Fields,
  spell: Spell,
  added: Added,
): { spellings: Spellings; findToken: FindToken; end: number } {
  const tokens = Object.keys(vocab);
  file.readList(tokens, "model.vocab", file.MAX_TOKENS);
  const ids = new Int32Array(tokens.length);
  let size = 0;
  let characters = 0;
  tokens.forEach((token, index) => {
    const id = vocab[token];
    if (!file.isId(id)) throw file.invalidId(`model.vocab[${show(token)}]`, id);
    ids[index] = id;
    size = Math.max(size, id + 1);
    characters += file.readString(token, "model.vocab").length;
  });
  for (const { id, content } of added) {
    size = Math.max(size, id + 1);
    characters += content.length;
  }
  if (characters > MAX_CHARACTERS) {
    throw file.unsupported("model.vocab", `more than ${MAX_CHARACTERS} characters in all`);
  }

  const room = new Uint8Array(3 * characters);
  const starts = new Int32Array(size);
  const lengths = new Uint16Array(size);
  const findable: number[] = [];
  let end = 0;
  tokens.forEach((token, index) => {
    const id = ids[index]!;
    if (lengths[id] !== 0) throw file.invalid(`model.vocab[${show(token)}]`, "an unused id", id);
    starts[id] = end;
    end = spell(token, room, end);
    if (end < 0) end = spellUtf8(token, room, starts[id]);
    else findable.push(id);
    lengths[id] = end - starts[id];
  });

  const spare = added.reduce((sum, { content }) => sum + 3 * content.length, 256 + 8);
  const bytes = new Uint8Array(end + spare);
  bytes.set(room.subarray(0, end));
  const spellings = { bytes: new DataView(bytes.buffer), starts, lengths };
  return { spellings, findToken: indexTokens(spellings, findable), end };
}

/** The token `<0x41>` for each byte, or -1. */
function findFallbacks(vocab: file.Fields): number[] {
  return Array.from({ length: 256 }, (_, byte) => Number(vocab[`<0x${toHex(byte)}>`] ?? -1));
}

function toHex(byte: number): string {
  return byte.toString(16).toUpperCase().padStart(2, "0");
}

/** The token of each byte, or -1. */
function findByteTokens(findToken: FindToken, fallbacks: number[]): Int32Array {
  const everyByte = new DataView(Uint8Array.from({ length: 256 }, (_, byte) => byte).buffer);
  const tokens = new Int32Array(256).map((_, byte) => {
    const own = findToken(everyByte, byte, byte + 1);
    return own >= 0 ? own : (fallbacks[byte] ?? -1);
  });
  tokens[SURROGATE_LEAD] = tokens[0xef]!;
  return tokens;
}

/** The first byte that UTF-8 can hold and that has no token, or -1. */
function findMissingByte(tokenOfByte: Int32Array): number {
  const isUsed = (byte: number): boolean => byte < 0xc0 || (byte > 0xc1 && byte < 0xf5);
  return tokenOfByte.findIndex((token, byte) => token < 0 && isUsed(byte));
}

/** Some vocabularies lack a few rare bytes. With no token for the unknown, those are left out. */
function dropMissingBytes(tokenOfByte: Int32Array): Splitter {
  return (next) => (bytes, start, end) => {
    for (let at = start; at <= end; at++) {
      if (at < end && tokenOfByte[bytes[at]!]! >= 0) continue;
      if (at > start) next(bytes, start, at);
      start = at + 1;
    }
  };
}

function readMerges(
  part: unknown,
  spell: Spell,
  findToken: FindToken,
  fallbacks: Set<number>,
  seams: Seams | undefined,
): Pick<Vocabulary, "findRank" | "tokenOfRank"> {
  const merges = file.readList(part, "model.merges", MAX_MERGES);
  const tokenOfRank = new Int32Array(merges.length + 1);
  const { findRank, addMerge } = createMergeTable(merges.length);
  const bytes = new Uint8Array(6 * file.MAX_TEXT);
  const view = new DataView(bytes.buffer);
  const isToken = (text: unknown): text is string =>
    typeof text === "string" && text !== "" && text.length <= file.MAX_TEXT;

  // Backwards, because the last of two equal merges counts.
  for (let rank = merges.length; rank > 0; rank--) {
    const merge = merges[rank - 1];
    const pair: unknown = typeof merge === "string" ? splitAtSpace(merge) : merge;
    if (!Array.isArray(pair) || pair.length !== 2 || !isToken(pair[0]) || !isToken(pair[1])) {
      throw file.invalid(`model.merges[${rank - 1}]`, "two tokens", merge);
    }
    const middle = spell(pair[0], bytes, 0);
    const end = middle < 0 ? -1 : spell(pair[1], bytes, middle);
    const left = findToken(view, 0, middle);
    const right = findToken(view, middle, end);
    const token = findToken(view, 0, end);
    if ((left | right | token) < 0) {
      const missing = left < 0 ? pair[0] : right < 0 ? pair[1] : pair.join("");
      const reason = `needs the token ${show(missing)}, which model.vocab lacks`;
      throw new TokensError("invalid_tokenizer", `model.merges[${rank - 1}] ${reason}.`);
    }
    if (seams) {
      let last = middle - 1;
      while (isContinuation(bytes[last]!)) last--;
      seams.join(readCodePoint(bytes, last), readCodePoint(bytes, middle));
    }
    if (fallbacks.has(left) || fallbacks.has(right) || fallbacks.has(token)) {
      throw file.unsupported(`model.merges[${rank - 1}]`, "a merge of byte fallback tokens");
    }
    tokenOfRank[rank] = token;
    addMerge(left, right, rank);
  }
  return { findRank, tokenOfRank };
}

function splitAtSpace(merge: string): string[] {
  const space = merge.indexOf(" ");
  return space < 0 ? [merge] : [merge.slice(0, space), merge.slice(space + 1)];
}

export function readModel(model: file.Fields, isByteLevel: boolean, added: Added): Model {
  if (!isByteLevel && !file.readFlag(model.byte_fallback, "model.byte_fallback")) {
    throw file.unsupported("model", "BPE with neither byte_fallback nor a ByteLevel pre-tokenizer");
  }
  const takesWholePieces = file.readFlag(model.ignore_merges, "model.ignore_merges");
  const vocab = file.readFields(model.vocab, "model.vocab");
  const spell = isByteLevel ? spellByteLevel : spellUtf8;
  const { spellings, findToken, end } = readVocab(vocab, spell, added);
  const fallbacks = isByteLevel ? [] : findFallbacks(vocab);
  const seams = isByteLevel || takesWholePieces ? undefined : createSeams();
  const splitters = seams ? [seams.splitter] : [];
  const tokenOfByte = findByteTokens(findToken, fallbacks);
  const missing = findMissingByte(tokenOfByte);
  if (missing >= 0) {
    if (!isByteLevel || takesWholePieces || model.unk_token || model.byte_fallback) {
      throw file.unsupported("model.vocab", `a vocabulary without the byte 0x${toHex(missing)}`);
    }
    splitters.push(dropMissingBytes(tokenOfByte));
  }

  const lengths = spellings.lengths.slice();
  for (const token of fallbacks) if (token >= 0) lengths[token] = 1;
  const vocabulary: Vocabulary = {
    tokenOfByte,
    ...readMerges(model.merges, spell, findToken, new Set(fallbacks), seams),
    lengths,
    ...(!isByteLevel && {
      findCharacter: (view: DataView, at: number) =>
        findToken(view, at, at + characterSize(view.getUint8(at))),
    }),
    ...(takesWholePieces && { findPiece: findToken }),
  };
  return {
    vocabulary,
    spellings: respell(spellings, end, fallbacks, added),
    splitters,
  };
}

/** A copy in which the fallback and added tokens have their own bytes, written from `at` on. */
function respell(spellings: Spellings, at: number, fallbacks: number[], added: Added): Spellings {
  const bytes = new Uint8Array(spellings.bytes.buffer);
  const starts = spellings.starts.slice();
  const lengths = spellings.lengths.slice();
  function place(id: number, end: number): void {
    starts[id] = at;
    lengths[id] = end - at;
    at = end;
  }
  for (const { id, content } of added) place(id, spellUtf8(content, bytes, at));
  fallbacks.forEach((id, byte) => {
    bytes[at] = byte;
    if (id >= 0) place(id, at + 1);
  });
  return { bytes: spellings.bytes, starts, lengths };
}
