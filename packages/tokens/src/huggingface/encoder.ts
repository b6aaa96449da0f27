import type { Encoder } from "../bpe/encoder.js";
import { createPieceEncoder, PADDING } from "../bpe/pieces.js";
import { SURROGATE_LEAD } from "../bpe/utf8.js";
import { assertText } from "../errors.js";
import { extractTokens, type AddedToken, type TextSink } from "./added-tokens.js";
import type { Model } from "./model.js";
import type { Rewrite } from "./normalizer.js";
import type { PieceSink, PreTokenizer } from "./pre-tokenizer.js";

const BATCH = 2048;
const SHARED_BYTES = 1 << 16;

/** TextEncoder writes a lone surrogate as U+FFFD, but patterns and vocabularies tell them apart. */
function markSurrogates(text: string, bytes: Uint8Array): void {
  let at = -1;
  // These are the characters whose first byte is 0xEF.
  for (const [character] of text.matchAll(/[\p{Cs}\uf000-\uffff]/gu)) {
    at = bytes.indexOf(0xef, at + 1);
    if (character < "\uf000") bytes[at] = SURROGATE_LEAD;
  }
}

/** Joins the stages: added tokens, the normalizer, added tokens again, the cuts, the merges. */
export function createEncoder(
  added: AddedToken[],
  normalize: Rewrite,
  preTokenizer: PreTokenizer,
  model: Model,
): Encoder {
  const cuts = new Int32Array(BATCH + 1);
  const encodePieces = createPieceEncoder(model.vocabulary, cuts);
  const utf8 = new TextEncoder();
  const sharedBytes = new Uint8Array(SHARED_BYTES);
  const sharedView = new DataView(sharedBytes.buffer);
  // The state of the call that is running.
  let view = sharedView;
  let pieces = 0;
  let count = 0;
  let tokens: number[] | undefined;

  function flush(): void {
    count += encodePieces(view, pieces, tokens);
    pieces = 0;
  }

  const addPiece: PieceSink = (_, start, end) => {
    if (pieces === BATCH || (pieces > 0 && cuts[pieces] !== start)) flush();
    cuts[pieces] = start;
    cuts[++pieces] = end;
  };
  const splitters = [...preTokenizer.splitters, ...model.splitters];
  const split = splitters.reduceRight((next, splitter) => splitter(next), addPiece);
  const { rewrite } = preTokenizer;

  const addPlainText: TextSink = (plain, isFirst) => {
    const text = rewrite(plain, isFirst);
    if (text === "") return;
    const room = 3 * text.length + PADDING;
    const bytes = room > SHARED_BYTES ? new Uint8Array(room) : sharedBytes;
    if (bytes !== sharedBytes) view = new DataView(bytes.buffer);
    const { written } = utf8.encodeInto(text, bytes);
    if (written > text.length && /\p{Cs}/u.test(text)) markSurrogates(text, bytes);
    split(bytes, 0, written);
    flush();
    view = sharedView;
  };

  function addToken(id: number): void {
    count++;
    tokens?.push(id);
  }

  const early = added.filter(({ normalized }) => !normalized);
  const late = added
    .filter(({ normalized }) => normalized)
    .map((token) => ({ ...token, content: normalize(token.content) }))
    .filter(({ content }) => content !== "");
  const addNormalText = extractTokens(late, addToken, addPlainText);
  const addText = extractTokens(early, addToken, (text, isFirst) =>
    addNormalText(normalize(text), isFirst),
  );

  return (text, out) => {
    assertText(text);
    view = sharedView;
    pieces = count = 0;
    tokens = out;
    if (text !== "") addText(text, true);
    tokens = undefined;
    return count;
  };
}
