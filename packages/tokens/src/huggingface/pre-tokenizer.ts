// The pre-tokenizer cuts text into pieces. No token crosses a cut.
import { characterSize } from "../bpe/utf8.js";
import { show } from "../errors.js";
import * as file from "./file.js";
import { createMatcher, type Matcher } from "./matcher.js";
import { literalPattern, parsePattern, type Pattern } from "./pattern.js";

export type PieceSink = (bytes: Uint8Array, start: number, end: number) => void;

/** Gives a sink that cuts each piece further, and passes the parts on to `next`. */
export type Splitter = (next: PieceSink) => PieceSink;

export interface PreTokenizer {
  /** Whether the vocabulary is written in bytes, and not in characters. */
  isByteLevel: boolean;
  /** What it changes in the text before it cuts. */
  rewrite: (text: string, isFirst: boolean) => string;
  splitters: Splitter[];
}

/** ByteLevel's own pattern. Its white space is JavaScript's, as in @huggingface/tokenizers. */
const GPT2_PATTERN =
  String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^_\p{L}\p{N}]+|[_]+(?![^_])|[_]+`.replaceAll(
    "_",
    String.raw`\t-\r\p{Z}\uFEFF`,
  );
const PUNCTUATION = "[\\p{P}!-/:-@\\[-`{-~]";

/** Whether two neighbours stay together, by whether each is a match. */
type Joins = (leftIsMatch: boolean, rightIsMatch: boolean) => boolean;

const BEHAVIORS = new Map<string, Joins>([
  ["Isolated", () => false],
  ["Removed", () => false],
  ["MergedWithPrevious", (left, right) => !left && right],
  ["MergedWithNext", (left, right) => left && !right],
  ["Contiguous", (left, right) => left === right],
]);

function createSplitter(
  pattern: Pattern,
  place: string,
  behavior = "Isolated",
  invert = false,
): Splitter {
  const joins = BEHAVIORS.get(behavior);
  if (!joins) throw file.unsupported(place, `the behavior ${show(behavior)}`);
  const removes = behavior === "Removed";
  const { match, reset }: Matcher = createMatcher(pattern, place);

  return (next) => (bytes, start, end) => {
    reset();
    let pieceStart = start;
    let found = false;
    for (let at = start; at < end;) {
      const matchEnd = match(bytes, at, end);
      const finds = matchEnd > at;
      // Characters that do not match are one span, however many there are.
      if (at > start && (found || finds) && !joins(found !== invert, finds !== invert)) {
        if (!removes || found === invert) next(bytes, pieceStart, at);
        pieceStart = at;
      }
      found = finds;
      at = finds ? matchEnd : at + characterSize(bytes[at]!);
    }
    if (!removes || found === invert) next(bytes, pieceStart, end);
  };
}

function readPattern(value: unknown, place: string): Pattern {
  const pattern = file.readFields(value, place);
  return "Regex" in pattern
    ? parsePattern(file.readString(pattern.Regex, `${place}.Regex`), place)
    : literalPattern(file.readString(pattern.String, `${place}.String`));
}

interface Effect {
  rewrite?: PreTokenizer["rewrite"] | false;
  splitter?: Splitter | false;
}

function readStep(step: file.Step): Effect {
  const { type, fields, place } = step;
  const flag = (key: string, byDefault?: boolean): boolean =>
    file.readFlag(fields[key], `${place}.${key}`, byDefault);
  const string = (key: string, byDefault?: string): string =>
    file.readString(fields[key] ?? byDefault, `${place}.${key}`);
  const splitBy = (source: string, behavior?: string): Splitter =>
    createSplitter(parsePattern(source, place), place, behavior);

  switch (type) {
    case "Split": {
      const pattern = readPattern(fields.pattern, `${place}.pattern`);
      return { splitter: createSplitter(pattern, place, string("behavior"), flag("invert")) };
    }
    case "Digits":
      return { splitter: splitBy(flag("individual_digits") ? "[0-9]" : "[0-9]+") };
    case "Punctuation":
      return { splitter: splitBy(PUNCTUATION, string("behavior", "Isolated")) };
    case "ByteLevel":
      return {
        rewrite: flag("add_prefix_space") && ((text) => (text.startsWith(" ") ? text : ` ${text}`)),
        splitter: flag("use_regex", true) && splitBy(GPT2_PATTERN),
      };
    case "Metaspace": {
      const space = string("replacement", "▁");
      const scheme = string("prepend_scheme", flag("add_prefix_space", true) ? "always" : "never");
      if (!["always", "first", "never"].includes(scheme)) {
        throw file.unsupported(place, `the prepend_scheme ${show(scheme)}`);
      }
      return {
        rewrite(text, isFirst) {
          const spaced = text.replaceAll(" ", () => space);
          const prepends = scheme === "always" || (scheme === "first" && isFirst);
          return prepends && !spaced.startsWith(space) ? space + spaced : spaced;
        },
        splitter:
          flag("split", true) && createSplitter(literalPattern(space), place, "MergedWithNext"),
      };
    }
    default:
      throw file.unsupportedStep(step);
  }
}

export function readPreTokenizer(part: unknown): PreTokenizer {
  const result: PreTokenizer = { isByteLevel: false, rewrite: (text) => text, splitters: [] };
  file.readSteps(part, "pre_tokenizer", "pretokenizers").forEach((step, index) => {
    const { rewrite, splitter } = readStep(step);
    if (result.isByteLevel) throw file.unsupported(step.place, `${step.type} after ByteLevel`);
    if (rewrite && index > 0) {
      throw file.unsupported(step.place, `${step.type} that adds spaces after another step`);
    }
    result.isByteLevel = step.type === "ByteLevel";
    if (rewrite) result.rewrite = rewrite;
    if (splitter) result.splitters.push(splitter);
  });
  return result;
}
