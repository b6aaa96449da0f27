import { noFacts, type Called, type Facts, type KnownFile, type Said } from "../read/facts.js";
import { LEDGER_KINDS } from "../read/ledger.js";
import { noteInOutcome, readOutcome } from "../read/outcome-line.js";
import {
  ARROW,
  CALL_LABELS,
  escape,
  LIST_TAGS,
  SPEAKERS,
  TALK_GAP,
  unescape,
  type Recap,
} from "./layout.js";

const OPENING = /^<([a-z-]+)( open)?(?: ref=(w\d{9}))?(?: path="(.*)"( may-have-changed)?)?>$/s;
const OMITTED = /^<omitted((?: [a-z]+=\d+)+)\/>$/;

function keyOf<Key extends string>(
  table: Record<Key, string>,
  matches: (value: string) => boolean,
): Key | undefined {
  return (Object.keys(table) as Key[]).find((key) => matches(table[key]));
}

function callIn(line: string, kind: Called["kind"]): Called | undefined {
  const arrow = line.indexOf(ARROW);
  const label = line.slice(CALL_LABELS[kind].length, arrow === -1 ? undefined : arrow);
  const call: Called = { type: "called", kind, label, lines: [], at: 0 };
  if (arrow === -1) return call;
  const ending = line.slice(arrow + ARROW.length);
  const [outcome, note] = [readOutcome(ending), noteInOutcome(ending)];
  const number = (pattern: RegExp): number | undefined =>
    Number(pattern.exec(note)?.[1]) || undefined;
  return (
    outcome && {
      ...call,
      outcome,
      length: note.includes("in part") ? 0 : number(/from (\d+) lines/),
      times: number(/^(\d+) times/),
      later: /(?:worked|run again|checked|ended) later/.exec(note)?.[0] as Called["later"],
      reference: /w\d{9}/.exec(note)?.[0],
    }
  );
}

function enterFiles({ files }: Facts, status: KnownFile["status"], paths: readonly string[]): void {
  const shown = new Map(files.map((file) => [file.path, file]));
  const unshown = paths
    .filter((path) => !shown.has(path))
    .map((path) => ({ path, status, touches: [], lines: [] }));
  for (const path of paths) Object.assign(shown.get(path) ?? {}, { status });
  // A file whose text is shown was touched later, as a rule, than one that is only named.
  const named = files.filter(({ lines }) => lines.length === 0).length;
  for (const [index, file] of unshown.entries()) files.splice(named + index, 0, file);
}

/** Enters a tag with its text, and says whether it is one of this version's. */
function enterBlock(
  recap: Recap,
  [, tag, open, reference, path, doubt]: RegExpExecArray,
  text: string,
  followsGap: boolean,
): boolean {
  const { facts } = recap;
  const by = keyOf(SPEAKERS, (label) => label === tag);
  const list = keyOf(LIST_TAGS, (label) => label === tag);
  const lines = text.split("\n");
  if (by)
    facts.events.push({
      type: "said",
      by,
      text,
      at: 0,
      isOpen: open !== undefined,
      reference,
      followsGap,
    });
  else if (list === "todos" || list === "skills") facts[list] = lines;
  else if (list) enterFiles(facts, list, lines);
  else if (tag === "model-summary") recap.summary = text;
  else if (tag === "file-text" && path !== undefined) {
    facts.files.push({
      path: unescape(path),
      status: "read",
      touches: [],
      lines: lines.map((line) => ({
        text: line,
        at: 0,
        among: lines.length,
        ...(doubt && { mayHaveChanged: true }),
      })),
    });
  } else return false;
  return true;
}

/** Enters a line that stands outside any tag, and says whether it could be read. */
function enterLine({ events, omitted }: Facts, line: string, followsGap: boolean): boolean {
  const last = events.at(-1);
  const by = keyOf(SPEAKERS, (label) => line.startsWith(`${label}: `));
  const kind = keyOf(CALL_LABELS, (label) => line.startsWith(label));
  const said: Said | undefined = by && {
    type: "said",
    by,
    text: line.slice(SPEAKERS[by].length + 2),
    at: 0,
    isOpen: false,
    followsGap,
  };
  const event = said ?? (kind && callIn(line, kind));
  if (event) return events.push({ ...event, followsGap }) > 0;
  if (line.startsWith("| "))
    return last?.type === "called" && (last.inputLines ??= []).push(line.slice(2)) > 0;
  if (line.startsWith("> ")) return last?.type === "called" && last.lines.push(line.slice(2)) > 0;
  const counts = OMITTED.exec(line)?.[1]?.trim().split(" ") ?? [];
  for (const [name, count] of counts.map((each) => each.split("="))) {
    const known = LEDGER_KINDS.find((each) => each === name);
    if (known) omitted[known] = Number(count);
  }
  return counts.length > 0;
}

/** `body` is what stands between the preamble and the closing tag. */
export function readVersion2(body: string, folded: number): Recap | undefined {
  const recap: Recap = { folded, facts: noFacts() };
  const lines = body.split("\n").slice(0, -1);
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const { facts } = recap;
    if (line === TALK_GAP) {
      facts.endsInGap = true;
      continue;
    }
    const followsGap = facts.endsInGap === true;
    const known = facts.events.length;
    const opening = OPENING.exec(line);
    const end = opening ? lines.indexOf(`</${opening[1]}>`, at) : at;
    const stored = `\n${lines.slice(at + 1, end).join("\n")}`;
    const text = unescape(stored);
    // A bare tag inside a block means that the block's own end is missing.
    if (end === -1 || escape(text) !== stored.toWellFormed()) return undefined;
    if (
      !(opening
        ? enterBlock(recap, opening, text.slice(1), followsGap)
        : enterLine(facts, unescape(line), followsGap))
    )
      return undefined;
    if (facts.events.length > known) delete facts.endsInGap;
    at = end;
  }
  return recap;
}
