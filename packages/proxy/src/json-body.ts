// A body is read in pieces: each field, and each item of a field that is a list. So a piece that the
// last request had too is not parsed again, and one that is not edited keeps the client's own bytes.
import { decode, encode, join, type Bytes } from "./bytes.js";
import type { Fields } from "./json.js";
import { findValueEnd, SIGN, skipSpace } from "./json-scan.js";
import { markLongIntegers, unmarkLongIntegers } from "./long-integers.js";

const MOST_PIECES = 200_000;
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];
const COMMA = /* @__PURE__ */ encode(",");
const SAMPLES = 16;
const SAMPLE_BYTES = 256;

interface Piece {
  start: number;
  end: number;
  value: unknown;
  hasLongIntegers: boolean;
  items?: Piece[];
}

export interface JsonBody {
  view: DataView<ArrayBuffer>;
  /** Later requests share these values, so nothing may alter one. */
  fields: Fields;
  pieces: Map<string, Piece>;
}

/** The body, or the reason why it cannot be read. `earlier` only saves time. */
export function readJsonBody(bytes: Bytes, earlier?: JsonBody): JsonBody | string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const pieces = new Map<string, Piece>();
  let at = BYTE_ORDER_MARK.every((byte, index) => bytes[index] === byte) ? 3 : 0;
  let count = 0;

  function accept(sign: number): boolean {
    at = skipSpace(bytes, at);
    if (bytes[at] !== sign) return false;
    at = skipSpace(bytes, at + 1);
    return true;
  }

  function expect(sign: number): void {
    if (!accept(sign)) throw new SyntaxError();
  }

  function readEach(closing: number, read: () => void): void {
    if (accept(closing)) return;
    do read();
    while (accept(SIGN.comma));
    expect(closing);
  }

  function readValue(known?: Piece): Piece {
    if (++count > MOST_PIECES) throw new RangeError("has more than 200,000 messages and fields");
    const start = at;
    // A number could go on past the known bytes.
    if (earlier && known && typeof known.value !== "number" && !known.hasLongIntegers) {
      const length = known.end - known.start;
      if (isSame(earlier.view, known.start, view, start, length)) {
        at += length;
        return start === known.start ? known : { ...known, start, end: at };
      }
    }
    at = findValueEnd(bytes, start);
    const text = decode(bytes.subarray(start, at));
    const plain: unknown = JSON.parse(text);
    const marked = markLongIntegers(text);
    const value: unknown = marked === undefined ? plain : JSON.parse(marked);
    return { start, end: at, value, hasLongIntegers: marked !== undefined };
  }

  function readField(known: Piece | undefined): Piece {
    const start = at;
    if (!accept(SIGN.openList)) return readValue(known);
    const items: Piece[] = [];
    readEach(SIGN.closeList, () => items.push(readValue(known?.items?.[items.length])));
    const hasLongIntegers = items.some((item) => item.hasLongIntegers);
    return { start, end: at, value: items.map(({ value }) => value), hasLongIntegers, items };
  }

  try {
    expect(SIGN.openObject);
    readEach(SIGN.closeObject, () => {
      if (bytes[at] !== SIGN.quote) throw new SyntaxError();
      const name = readValue().value as string;
      expect(SIGN.colon);
      pieces.set(name, readField(earlier?.pieces.get(name)));
    });
    if (at < bytes.length) throw new SyntaxError();
  } catch (error) {
    // The parser's own message would quote the conversation.
    return `The body ${error instanceof RangeError ? error.message : "is not a JSON object"}.`;
  }
  const fields = Object.fromEntries([...pieces].map(([name, { value }]) => [name, value]));
  return { view, fields, pieces };
}

/** The bytes of `edited`. A field or list item that is still the parsed one keeps its spelling. */
export function writeJsonBody({ view, pieces }: JsonBody, edited: Fields): Bytes {
  const isMarked = [...pieces.values()].some((piece) => piece.hasLongIntegers);
  const chunks: Uint8Array[] = [];
  let text = "{";

  function add(value: unknown, piece: Piece | undefined): void {
    if (piece) {
      const copied = new Uint8Array(
        view.buffer,
        view.byteOffset + piece.start,
        piece.end - piece.start,
      );
      chunks.push(text === "," ? COMMA : encode(text), copied);
      text = "";
    } else {
      text += isMarked ? unmarkLongIntegers(JSON.stringify(value)) : JSON.stringify(value);
    }
  }

  const members = Object.entries(edited).filter(([, value]) => value !== undefined);
  for (const [index, [name, value]] of members.entries()) {
    text += `${index > 0 ? "," : ""}${JSON.stringify(name)}:`;
    const piece = pieces.get(name);
    if (piece?.value === value) add(value, piece);
    else if (!Array.isArray(value)) add(value, undefined);
    else {
      const known = new Map(piece?.items?.map((item) => [item.value, item]));
      text += "[";
      for (const [place, item] of value.entries()) {
        if (place > 0) text += ",";
        add(item, known.get(item));
      }
      text += "]";
    }
  }
  return join([...chunks, encode(`${text}}`)]);
}

/** The one of `bodies` from which `bytes` most likely goes on, judged by a few samples. */
export function findClosest(bytes: Bytes, bodies: readonly JsonBody[]): JsonBody | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let [closest, best] = [bodies[0], 0];
  for (const body of bodies) {
    const stride = Math.floor(body.view.byteLength / SAMPLES);
    let shared = 0;
    for (let sample = 0; sample < SAMPLES; sample++) {
      const at = sample * stride;
      if (isSame(body.view, at, view, at, Math.min(stride, SAMPLE_BYTES))) shared += stride;
    }
    if (shared > best) [closest, best] = [body, shared];
  }
  return closest;
}

function isSame(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  if (bStart + length > b.byteLength) return false;
  let at = 0;
  for (; at + 4 <= length; at += 4) {
    if (a.getInt32(aStart + at, true) !== b.getInt32(bStart + at, true)) return false;
  }
  for (; at < length; at++) if (a.getUint8(aStart + at) !== b.getUint8(bStart + at)) return false;
  return true;
}
