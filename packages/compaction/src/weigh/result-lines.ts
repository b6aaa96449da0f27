// The lines of a result or of a long input, each of which can be kept alone.
import { hasContraryField } from "../read/contrary.js";
import { briefLine, wentWrong, type Called } from "../read/facts.js";
import { isRecordLine } from "../read/records.js";
import { makePiece, type Piece, type Scales } from "./piece.js";
import { seen, uttered } from "./terms.js";
import { faded, WEIGHTS } from "./weights.js";

/** What a quoted line takes beside its text. */
const LINE_TOKENS = 3;
const HEADING = /^(?:… )?(?:#{1,6} |\*\*[^*]{1,80}\*\*$)/;
const LIST_ITEM = /^ *(?:… )?(?:[-*•]|\d{1,3}[.)]) /;

/** The worth of a token that is `depth` tokens into a result. `call` is the piece that names the call. */
function perToken(
  { kind, lines, length, outcome }: Called,
  call: Piece,
  age: number,
  depth: number,
): number {
  const { report, action, fresh } = WEIGHTS;
  const opening = faded(depth, { fades: report.depth });
  const freshness = (fresh.perToken * faded(age, fresh) ** 2 * opening) / 2;
  if (kind === "report") return freshness + report.perToken * faded(age, report) * opening;
  if (kind !== "action" || wentWrong({ outcome })) return freshness;
  // A short result is a receipt. A long one is content, as a look-up's is.
  const likenessToReceipt = Math.min(1, action.receiptLines / (length || lines.length)) ** 2;
  return (
    freshness +
    action.perToken *
      (call.worth / action.each) *
      likenessToReceipt *
      faded(depth, { fades: action.depth })
  );
}

/** How much a name counts for having been in this result. */
function mentionIn({ kind, lines, length, at }: Called): number {
  const { mention, line } = WEIGHTS;
  if (kind === "report") return mention.assistant;
  const focus = Math.sqrt(Math.min(1, line.closely / (length || lines.length)));
  return Math.max(
    focus * (kind === "command" ? mention.printed : mention.result),
    at < 0 ? mention.recapped : 0,
  );
}

const isReceipt = ({ kind, lines, length }: Called): boolean =>
  kind === "action" && (length || lines.length) <= WEIGHTS.action.receiptLines;

function poolForLines(call: Called): Piece["pool"] {
  const { kind, lines } = call;
  if (kind === "report") return "findings";
  if (kind === "command" || wentWrong(call)) return undefined;
  return isReceipt(call) || isRecordLine(lines[0] ?? "") ? "records" : undefined;
}

export function weighLines(
  call: Called,
  name: Piece,
  { now, count, vocabulary, shapes }: Scales,
): Piece[] {
  const { line: weights, voice: voices } = WEIGHTS;
  const { kind, lines, outcome } = call;
  const age = now - call.at;
  const mention = mentionIn(call);
  const voice = kind === "report" ? voices.document : voices.tool;
  const pool = poolForLines(call);
  const pieces: Piece[] = [];
  /** The latest line at each indent. A record's fields mean nothing without the record. */
  const parents: Piece[] = [];
  /** A line under the wrong heading, or an item in the wrong list, would say something else. */
  let heading: Piece | undefined;
  let leadIn: Piece | undefined;
  let depth = 0;
  for (const [index, line] of lines.entries()) {
    const indent = line.length - line.trimStart().length;
    const isQuoted =
      index === 0
        ? line.trim() === outcome?.quote
        : wentWrong(call) && outcome?.quote.includes(line);
    parents.length = Math.min(parents.length, indent);
    const isHeading = kind !== "command" && HEADING.test(line);
    if (isHeading) heading = undefined;
    const isItem = LIST_ITEM.test(line);
    if (!isItem) leadIn = undefined;
    const needs = [parents.findLast(Boolean) ?? leadIn ?? heading ?? name];
    parents[indent] = name;
    if (isQuoted) continue;

    // In a receipt each number counts. Elsewhere, lines that differ only in numbers tell less with each one.
    const shape = isReceipt(call) ? line : line.replace(/\d+/g, "");
    const alike = (shapes.get(shape) ?? 0) + 1;
    shapes.set(shape, alike);
    const tokens = count(line) + LINE_TOKENS;
    const concludes = kind === "command" && index === lines.length - 1;
    const conclusion = concludes ? WEIGHTS.conclusion.each * faded(age, WEIGHTS.conclusion) : 0;
    const exception = kind === "action" && hasContraryField(line) ? name.worth / alike : 0;
    const worth =
      (perToken(call, name, age, depth) * tokens) / alike +
      conclusion +
      exception -
      weights.clutter;
    // What a program prints is kept for its names. Its words are noise.
    const terms =
      kind === "command"
        ? vocabulary.names(line, seen(mention / alike, age))
        : vocabulary.terms(line, seen(mention, age));
    const whole = makePiece(call, "span", {
      from: index,
      to: index + 1,
      voice,
      pool,
      needs,
      tokens,
      worth,
      terms,
    });
    pieces.push((parents[indent] = whole));
    if (isHeading) heading = whole;
    if (kind !== "command" && !isItem && /[:：]\**$/.test(line)) leadIn = whole;
    depth += tokens;

    const start = kind === "report" ? line : briefLine(line);
    if (start === line) continue;
    const fields = {
      tokens: count(start) + LINE_TOKENS,
      worth: -weights.clutter,
      terms: vocabulary.known(start, kind !== "command"),
      within: whole,
    };
    pieces.push(
      (parents[indent] = makePiece(call, "start", {
        from: index,
        to: index + 1,
        voice,
        pool,
        needs,
        ...fields,
      })),
    );
  }
  return pieces;
}

export function weighInputLines(
  { inputLines, at }: Called,
  name: Piece,
  { now, count, vocabulary }: Scales,
): Piece[] {
  const { mention, voice, line } = WEIGHTS;
  const mentioned = uttered(mention.script, now - at);
  return (inputLines ?? []).map((text, from, all) => {
    const fields = {
      from,
      to: from + 1,
      tokens: count(text) + LINE_TOKENS,
      worth: -line.clutter,
      needs: [name],
    };
    return makePiece(all, "span", {
      ...fields,
      terms: vocabulary.terms(text, mentioned),
      voice: voice.script,
    });
  });
}
