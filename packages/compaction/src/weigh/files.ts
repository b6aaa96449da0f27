// What the agent is working on: files, and their text in blocks of a few lines.
import { sum } from "../numbers.js";
import { ledgerKindOfFile, type FileLine, type KnownFile } from "../read/facts.js";
import { isGap } from "../read/file-text.js";
import { allTerms, makePiece, type Piece, type Scales } from "./piece.js";
import { seen, uttered } from "./terms.js";
import { faded, WEIGHTS } from "./weights.js";

const BLOCK = { fewestLines: 4, mostLines: 10 };
const TOKENS = { tags: 10, gap: 3 };

/** Runs of lines that came together, parted at blank lines where there are any. */
function blocksOf(lines: readonly FileLine[]): { from: number; to: number }[] {
  const blocks: { from: number; to: number }[] = [];
  for (const [index, line] of lines.entries()) {
    if (isGap(line)) continue;
    const [block, before] = [blocks.at(-1), lines[index - 1]];
    const size = block?.to === index ? index - block.from : Infinity;
    const isFull = size >= (before?.text.trim() ? BLOCK.mostLines : BLOCK.fewestLines);
    if (block && !isFull && before?.at === line.at && before.keptIn === line.keptIn) block.to++;
    else blocks.push({ from: index, to: index + 1 });
  }
  return blocks;
}

function indentWidth(line: string): number {
  let width = 0;
  for (let at = 0; line[at] === " " || line[at] === "\t"; at++) width += line[at] === " " ? 1 : 5;
  return width;
}

function opensBlock(line: string, next = ""): boolean {
  return indentWidth(line) <= 4 && indentWidth(next) > indentWidth(line);
}

function textPieces(file: KnownFile, heat: number, heading: Piece, scales: Scales): Piece[] {
  const { now, count, vocabulary, isAtStake } = scales;
  const { fileText, justSeen, mention } = WEIGHTS;
  const { clutter } = WEIGHTS.line;
  return blocksOf(file.lines).flatMap(({ from, to }) => {
    const lines = file.lines.slice(from, to);
    const { at = 0, among = 1, keptIn } = lines[0] ?? {};
    const age = now - at;
    const focus = Math.min(1, fileText.closely / among) ** fileText.focus;
    const inUse =
      fileText.perToken * heat ** fileText.often * faded(age, fileText) ** fileText.lineAge;
    const perToken = focus * (inUse + justSeen.perToken * faded(age, justSeen) ** 2);
    const needs = keptIn ? [] : [heading];
    const single = lines.map(({ text, isWritten }, offset) => {
      const role = opensBlock(text, file.lines[from + offset + 1]?.text) ? fileText.outline : 1;
      const weight = role * (at < 0 ? mention.recapped : mention.read);
      return {
        text,
        terms: vocabulary.names(
          text,
          isWritten ? uttered(role * mention.written, age) : seen(weight, age),
        ),
      };
    });
    if (!isAtStake(keptIn)) return [];
    // One count for the block is quicker than one for each line, and a line's share of it is close enough.
    const whole = single.map(({ text }) => `${text}\n`).join("");
    const tokens = count(whole);
    const worth = perToken * (tokens - TOKENS.gap) - clutter;
    const block = makePiece(file, "span", {
      from,
      to,
      tokens: tokens + TOKENS.gap,
      worth,
      terms: allTerms(single),
      pool: age <= justSeen.steps ? "inHand" : undefined,
      needs,
    });
    const pieces = [block];
    for (const [offset, { text, terms }] of single.entries()) {
      if (terms.length === 0 || single.length === 1) continue;
      const own = Math.ceil((tokens * (text.length + 1)) / whole.length);
      const line = from + offset;
      pieces.push(
        makePiece(file, "span", {
          from: line,
          to: line + 1,
          tokens: own + TOKENS.gap,
          worth: (perToken * own) / 2 - clutter,
          terms,
          needs,
          within: block,
        }),
      );
    }
    return pieces;
  });
}

export function weighFiles(files: readonly KnownFile[], scales: Scales): Piece[] {
  const { now, count, vocabulary } = scales;
  const { fileText, changedFile, readFile, mention } = WEIGHTS;
  return files.toReversed().flatMap((file) => {
    const heat = sum(
      file.touches,
      ({ at, isEdit }) => (isEdit ? fileText.edit : 1) * faded(now - at, fileText),
    );
    const mentions = file.touches.map(({ at }) => uttered(mention.call, now - at));
    const terms = vocabulary.names(file.path, {
      heat: sum(mentions, (each) => each.heat),
      attention: sum(mentions, (each) => each.attention),
    });
    const pathTokens = count(file.path) + 1;
    const isChanged = ledgerKindOfFile(file) === "changed";
    const name = makePiece(file, "name", {
      tokens: pathTokens,
      worth: isChanged
        ? changedFile
        : readFile.each * faded(now - (file.touches.at(-1)?.at ?? 0), readFile),
      terms,
      pool: isChanged ? "changedFiles" : "lists",
    });
    // A file that was only read is named by its heading alone.
    const heading = makePiece(file, "full", {
      tokens: TOKENS.tags + (isChanged ? pathTokens : 0),
      needs: [name],
    });
    const text = textPieces(file, heat, heading, scales);
    return file.status ? [name, ...text] : text;
  });
}
