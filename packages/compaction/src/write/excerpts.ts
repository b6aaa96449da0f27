// Step 4, write: the chosen pieces of each fact become a shorter fact, with every gap marked.
import {
  briefCall,
  briefLine,
  GAP,
  ledgerKind,
  ledgerKindOfFile,
  type Called,
  type Event,
  type Facts,
  type FileLine,
  type KnownFile,
  type Said,
} from "../read/facts.js";
import { gap, isGap } from "../read/file-text.js";
import type { LedgerKind } from "../read/ledger.js";
import type { Piece } from "../weigh/piece.js";

/** The chosen pieces of each fact. */
export type Chosen = ReadonlyMap<Piece["of"], readonly Piece[]>;

export function byFact(pieces: readonly Piece[]): Chosen {
  const chosen = new Map<Piece["of"], Piece[]>();
  for (const piece of pieces) if (!chosen.get(piece.of)?.push(piece)) chosen.set(piece.of, [piece]);
  return chosen;
}

/** The spans among `pieces` in order, joined where they touch. */
function spansOf(pieces: readonly Piece[] = []): { from: number; to: number }[] {
  const spans: { from: number; to: number }[] = [];
  for (const { form, from, to } of pieces.toSorted((a, b) => a.from - b.from)) {
    const last = spans.at(-1);
    if (form !== "span") continue;
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else spans.push({ from, to });
  }
  return spans;
}

export function excerptOfText({ text }: Said, pieces: readonly Piece[] | undefined): string {
  const spans = spansOf(pieces);
  const quoted = spans.map(({ from, to }) => text.slice(from, to).trim());
  const parts = [
    ...(spans[0]?.from ? [""] : []),
    ...quoted,
    ...((spans.at(-1)?.to ?? text.length) < text.length ? [""] : []),
  ];
  const space = quoted.some((each) => each.includes("\n")) ? "\n" : " ";
  return parts
    .join(`${space}${GAP}${space}`)
    .replace(/\[…\](?:\s+\[…\])+/g, GAP)
    .trim();
}

/** The chosen ones of `lines`. Those before `first` are shown elsewhere. */
function excerptOfLines(
  lines: readonly string[],
  pieces: readonly Piece[] = [],
  first = 0,
): string[] {
  const texts = new Map<number, string>();
  for (const { form, from } of pieces) {
    const line = lines[from] ?? "";
    if (form === "span") texts.set(from, line);
    else if (form === "start" && !texts.has(from)) texts.set(from, briefLine(line));
  }
  return [...texts]
    .sort(([a], [b]) => a - b)
    .map(([at, line]) =>
      at <= first || texts.has(at - 1) ? line : line.replace(/^( *)(?:… )?/, "$1… "),
    );
}

export function excerptOfCall(call: Called, chosen: Chosen): Called {
  const { lines, inputLines, outcome } = call;
  const pieces = chosen.get(call);
  return {
    ...(pieces?.some(({ form }) => form === "full") ? call : briefCall(call)),
    inputLines: inputLines && excerptOfLines(inputLines, chosen.get(inputLines)),
    lines: excerptOfLines(lines, pieces, lines[0]?.trim() === outcome?.quote ? 1 : 0),
  };
}

/** The chosen lines of `file` that `keptIn` holds. With no part, those of folded turns. */
export function excerptOfFile(
  file: KnownFile,
  pieces: readonly Piece[] | undefined,
  keptIn?: FileLine["keptIn"],
): FileLine[] {
  const lines: FileLine[] = [];
  let next = 0;
  for (const { from, to } of spansOf(pieces)) {
    for (const [offset, line] of file.lines.slice(from, to).entries()) {
      if (line.keptIn !== keptIn || isGap(line)) continue;
      if (from + offset > next) lines.push(gap);
      lines.push(line);
      next = from + offset + 1;
    }
  }
  if (lines.every((line) => isGap(line) || line.text.trim() === "")) return [];
  return next < file.lines.length ? [...lines, gap] : lines;
}

/** What the recap holds of `facts`, and a count of all that it leaves out. */
export function excerptOfFacts(facts: Facts, chosen: Chosen): Facts {
  const omitted = { ...facts.omitted };
  const omit = (kind: LedgerKind, more = 1): void =>
    void (more > 0 && (omitted[kind] = (omitted[kind] ?? 0) + more));

  const events: Event[] = [];
  let followsGap = false;
  for (const event of facts.events) {
    if (event.keptIn) continue;
    const pieces = chosen.get(event);
    followsGap ||= event.followsGap === true;
    if (event.type === "called") {
      // A call that stands right under someone's words would seem to follow from them.
      const isParted: boolean = followsGap && events.at(-1)?.type === "said";
      if (pieces) events.push({ ...excerptOfCall(event, chosen), followsGap: isParted });
      else omit(ledgerKind(event));
      if (pieces && isParted) followsGap = false;
      continue;
    }
    if (event.by === "note") {
      if (events.length > 0) events.push(event);
      continue;
    }
    const text = pieces ? excerptOfText(event, pieces) : "";
    if (text) events.push({ ...event, text, followsGap });
    else omit(ledgerKind(event));
    if (text || event.by !== "harness") followsGap = !text;
  }

  const files = facts.files.flatMap((file) => {
    const pieces = chosen.get(file);
    const isNamed = pieces?.some(({ form }) => form === "name");
    const kind = ledgerKindOfFile(file);
    if (kind && !isNamed) omit(kind);
    return isNamed ? { ...file, lines: excerptOfFile(file, pieces) } : [];
  });
  const [todos = [], skills = []] = (["todos", "skills"] as const).map((kind) => {
    const kept = spansOf(chosen.get(facts[kind])).flatMap(({ from, to }) =>
      facts[kind].slice(from, to),
    );
    omit(kind, facts[kind].length - kept.length);
    return kept;
  });
  return { events, files, todos, skills, omitted, endsInGap: followsGap || facts.endsInGap };
}
