// The files that a conversation has touched, each known once however its path was spelled.
import type { Part } from "@windrow/messages";
import { oneLine } from "../text.js";
import { isDoubt, type Doubt, type FileOperation } from "./edits.js";
import { GAP, type KnownFile } from "./facts.js";
import { withEdit } from "./file-edits.js";
import { isGap, linesShown, tidy, withView, withWrite } from "./file-text.js";
import { findMark, withCutsMarked } from "./harnesses.js";
import {
  fileName,
  isAbsolute,
  LONGEST_PATH,
  maySpellSame,
  placeTest,
  surelySpellSame,
} from "./paths.js";

export interface Files {
  /** By the last segment of the path. */
  byName: Map<string, KnownFile[]>;
  byPath: Map<string, KnownFile>;
  /** Those that a doubt can affect, since they have text or were removed. */
  watched: Set<KnownFile>;
}

/** Where and when a call touched files. */
export interface Touch {
  at: number;
  /** The parts that hold the call and its result, if their turn stays in the request. */
  kept: { call: Part; result: Part } | undefined;
  /** Whether the call is known to have succeeded. */
  isDone: boolean;
  isOld: boolean;
  /** The result, where it is a file's text. */
  text: string | undefined;
}

/** Past this many files of one name, a relative path is not matched with the others. */
const MOST_NAMESAKES = 50;

const nameKey = (path: string): string => fileName(path).toLowerCase();

function enter({ byName, byPath, watched }: Files, file: KnownFile): KnownFile {
  if (!byName.get(nameKey(file.path))?.push(file)) byName.set(nameKey(file.path), [file]);
  byPath.set(file.path, file);
  watched.add(file);
  return file;
}

export function indexFiles(files: readonly KnownFile[]): Files {
  const index: Files = { byName: new Map(), byPath: new Map(), watched: new Set() };
  for (const { touches, lines, ...rest } of files)
    enter(index, { ...rest, touches: [...touches], lines: lines.map((line) => ({ ...line })) });
  return index;
}

/** The known files that `path` may mean: its own, or those of which it or they are a relative form. */
function candidates({ byName, byPath }: Files, path: string): KnownFile[] {
  const namesakes = byName.get(nameKey(path)) ?? [];
  const own = byPath.get(path);
  if (namesakes.length > MOST_NAMESAKES) return own ? [own] : [];
  return namesakes.filter((file) => maySpellSame(file.path, path));
}

function forget(file: KnownFile): void {
  file.lines = [];
  if (file.status === "removed") file.status = undefined;
}

function fileAt(files: Files, path: string, isEdit: boolean): KnownFile {
  const found = candidates(files, path);
  const same = found.filter((each) => surelySpellSame(each.path, path));
  const own = files.byPath.get(path);
  const file =
    own ??
    (same.length === 1 ? same[0] : undefined) ??
    enter(files, { path, touches: [], lines: [] });
  if (path.length > file.path.length) {
    files.byPath.delete(file.path);
    files.byPath.set((file.path = path), file);
  }
  // Two relative paths that were both in use are two files.
  for (const other of isEdit ? found : [])
    if (other !== file && (!own || isAbsolute(path) || isAbsolute(other.path))) forget(other);
  return file;
}

export function mayChange({ type }: FileOperation): boolean {
  return type !== "view" && type !== "mention" && type !== "name";
}

/** What a turn that stays did is there for the model to see, so the recap need not warn of it. */
function doubtText({ watched }: Files, { type, path, only }: Doubt, isKept: boolean): void {
  const isWithin = placeTest(path);
  for (const file of watched) {
    const isRemoved = file.status === "removed";
    if (file.lines.length === 0 && !isRemoved) watched.delete(file);
    else if (only?.test(file.path) === false || !isWithin(file.path)) continue;
    else if (type === "doubt" || (isRemoved && !only)) forget(file);
    else if (!isKept) for (const line of file.lines) line.mayHaveChanged = !isGap(line);
  }
}

export function noteOutsideChanges(files: Files, text: string): void {
  for (
    let rest = text, mark;
    (mark = findMark("changed outside", rest));
    rest = rest.slice(mark.end)
  )
    doubtText(files, { type: "disturb", path: mark.captured ?? "" }, false);
}

function statusAfter(
  { status }: KnownFile,
  { type }: FileOperation,
  isDone: boolean,
): KnownFile["status"] {
  if (type === "name" || type === "mention")
    return status ?? (type === "name" ? undefined : "read");
  if (type !== "view" && isDone) return type === "remove" ? "removed" : "changed";
  // A file that may be gone is not listed as one that is there, nor the other way round.
  if (type === "remove") return status === "removed" ? status : undefined;
  if (type === "view") return status === "removed" ? "changed" : (status ?? "read");
  return status === "removed" ? undefined : status;
}

export function applyOperation(
  files: Files,
  operation: FileOperation,
  { at, kept, isDone, isOld, text }: Touch,
): void {
  if (isDoubt(operation)) return doubtText(files, operation, kept !== undefined);
  const isEdit = mayChange(operation);
  const file = fileAt(files, oneLine(operation.path, LONGEST_PATH).replace(/^\.\//, ""), isEdit);
  if (file.touches.at(-1)?.at !== at || (isEdit && !file.touches.at(-1)?.isEdit))
    file.touches.push({ at, isEdit });
  if (!kept) file.status = statusAfter(file, operation, isDone);
  files.watched.add(file);

  if (isOld) {
    if (isEdit || operation.type === "view") file.lines = [];
    return;
  }
  if (operation.type === "view" && text !== undefined) {
    const marked = withCutsMarked(text, GAP);
    const shown = linesShown(marked, { at, keptIn: kept?.result }, operation);
    const isWhole = operation.isWhole && !marked.includes(GAP);
    file.lines = isWhole ? tidy(shown) : withView(file.lines, shown);
  }
  if (!isEdit) return;
  const origin = { at, keptIn: kept?.call, isWritten: true };
  // An edit that may or may not have gone through leaves neither version to be relied on.
  if (operation.type === "replace" && isDone) file.lines = withEdit(file.lines, operation, origin);
  else file.lines = operation.type === "write" && isDone ? withWrite(operation.text, origin) : [];
}

export function listFiles(files: Files): KnownFile[] {
  const lastTouch = ({ touches }: KnownFile): number => touches.at(-1)?.at ?? -Infinity;
  return [...files.byName.values()].flat().sort((a, b) => lastTouch(a) - lastTouch(b));
}
