// The files that a conversation has touched, each known once however its path was spelled.
import type { Part } from "@windrow/messages";
import { oneLine } from "../text.js";
import type { FileOperation } from "./edits.js";
import { GAP, type KnownFile } from "./facts.js";
import { linesShown, withEdit, withView, withWrite } from "./file-text.js";

/** By the last segment of the path. */
export type Files = Map<string, KnownFile[]>;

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

const fileName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);

export function indexFiles(files: readonly KnownFile[]): Files {
  const index: Files = new Map();
  for (const file of files) {
    const copy = {
      ...file,
      touches: [...file.touches],
      lines: file.lines.map((line) => ({ ...line })),
    };
    if (!index.get(fileName(file.path))?.push(copy)) index.set(fileName(file.path), [copy]);
  }
  return index;
}

/** The known files that `path` may mean: its own, or those of which it or they are a relative form. */
function candidates(files: Files, path: string): KnownFile[] {
  const namesakes = files.get(fileName(path)) ?? [];
  const own = namesakes.findLast((file) => file.path === path);
  if (own || namesakes.length > MOST_NAMESAKES) return own ? [own] : [];
  const endsWith = (long: string, short: string): boolean => long.endsWith(`/${short}`);
  return namesakes.filter((file) => endsWith(file.path, path) || endsWith(path, file.path));
}

function fileAt(files: Files, path: string, isEdit: boolean): KnownFile {
  const found = candidates(files, path);
  const [first] = found;
  const [shorter = "", longer = ""] = [path, first?.path ?? ""].sort((a, b) => a.length - b.length);
  // `README.md` may or may not be `/app/docs/README.md`, but `docs/README.md` is taken to be.
  if (
    first &&
    found.length === 1 &&
    (shorter === longer || (shorter.includes("/") && /^[/~]/.test(longer)))
  ) {
    first.path = longer;
    return first;
  }
  if (isEdit) for (const file of found) file.lines = [];
  const file: KnownFile = { path, touches: [], lines: [] };
  if (!files.get(fileName(path))?.push(file)) files.set(fileName(path), [file]);
  return file;
}

export function applyOperation(
  files: Files,
  operation: FileOperation,
  { at, kept, isDone, isOld, text }: Touch,
): void {
  if (operation.type === "doubt") {
    for (const file of candidates(files, operation.path.replace(/^\.\//, ""))) file.lines = [];
    return;
  }
  const isEdit = !["view", "mention", "name"].includes(operation.type);
  const file = fileAt(files, oneLine(operation.path, 400).replace(/^\.\//, ""), isEdit);
  if (file.touches.at(-1)?.at !== at || (isEdit && !file.touches.at(-1)?.isEdit))
    file.touches.push({ at, isEdit });
  if (!kept && isEdit && isDone) file.status = "changed";
  if (!kept && !isEdit && operation.type !== "name") file.status ??= "read";

  if (isOld) {
    if (isEdit || operation.type === "view") file.lines = [];
    return;
  }
  if (operation.type === "view" && text !== undefined) {
    const shown = linesShown(text, { at, keptIn: kept?.result }, operation.firstLine);
    file.lines = withView(operation.isWhole && !text.includes(GAP) ? [] : file.lines, shown);
    if (operation.isWhole && !text.includes(GAP)) file.lines = file.lines.slice(1, -1);
  }
  if (!isEdit) return;
  const origin = { at, keptIn: kept?.call, isWritten: true };
  // An edit that may or may not have gone through leaves neither version to be relied on.
  if (operation.type === "replace" && isDone) file.lines = withEdit(file.lines, operation, origin);
  else file.lines = operation.type === "write" && isDone ? withWrite(operation.text, origin) : [];
}

export function listFiles(files: Files): KnownFile[] {
  const lastTouch = ({ touches }: KnownFile): number => touches.at(-1)?.at ?? -Infinity;
  return [...files.values()].flat().sort((a, b) => lastTouch(a) - lastTouch(b));
}
