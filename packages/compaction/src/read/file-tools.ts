// What a tool that is not a shell does to files, told from its name and its input.
import { isRecord } from "../json.js";
import { head, oneLine } from "../text.js";
import type { ToolRule } from "../tool-rules.js";
import { isDoubt, replacements, writeOperations, type FileOperation } from "./edits.js";
import type { Called } from "./facts.js";
import { findMark } from "./harnesses.js";
import { LONGEST_PATH, resolved } from "./paths.js";
import { isSourceFile } from "./shell/operations.js";
import type { Hints, KeyMeaning } from "./tool-names.js";

export type Fields = Record<string, unknown>;
export type Found = Partial<Record<KeyMeaning, unknown>>;

const IS_GONE =
  /^[^\n]{0,300}(?:does not exist|no such file|file not found|contents are empty)[^\n]{0,300}\s*$/i;
const IS_OUTDATED = /^[^\n]{0,400}has been modified since/;
const PATCHED = /^patching file '?([^\n']{1,400})'?$/gm;
const MOST_REPORTED = 50;
const REPORTS_A_CHANGE = /\b(?:changed|edited|modified|updated|rewrote|refactored|fixed)\b/i;

export const isText = (value: unknown): value is string =>
  typeof value === "string" && value !== "";

export function pathsIn(value: unknown): string[] {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  const paths = items.map((item) => (isRecord(item) ? item.path : item)).filter(isText);
  return paths.map((path) => oneLine(path, LONGEST_PATH));
}

/** A file in a hosted repository is not the file of that name on the disk. */
function hostedIn({ owner, repo, repository, ref, branch }: Fields): string {
  const name = [owner, repo ?? repository].filter(isText).join("/");
  const version = [ref, branch].find(isText);
  return isText(repo ?? repository)
    ? `${oneLine(version ? `${name}@${version}` : name, 120)}:`
    : "";
}

export function fileOperations(
  fields: Fields,
  found: Found,
  hints: Hints,
  stated: ToolRule["kind"],
): FileOperation[] {
  const paths = pathsIn(found.path).map((path) => hostedIn(fields) + path);
  const [path = ""] = paths;
  const guesses = !stated && hints.isAboutFiles;
  if (stated === "read" || (guesses && hints.reads)) {
    if (paths.length !== 1) return paths.map((each) => ({ type: "mention", path: each }));
    const firstLine =
      Number(Array.isArray(found.range) ? found.range[0] : fields.offset) || undefined;
    return [{ type: "view", path, isWhole: found.range === undefined, firstLine }];
  }
  const [source = path, target] = [found.source, found.target].map((value) => pathsIn(value)[0]);
  if (guesses && hints.moves && source && target) {
    return [
      // It may be a folder.
      { type: "doubt", path: source },
      { type: "change", path: target },
      { type: "remove", path: source },
    ];
  }
  if (guesses && /(?:delete|remove|rm) files?$/.test(hints.words.join(" ")))
    return paths.map((each) => ({ type: "remove", path: each }));
  const isFileTool = hints.isAboutFiles || replacements(path, fields).length > 0;
  const writes = stated === "write" || (!stated && isFileTool && (hints.overwrites || hints.edits));
  return writes
    ? paths.flatMap((each) => writeOperations(each, fields, !hints.edits || hints.overwrites))
    : [];
}

/** An action that is not understood may change any file that it is given. */
export function filesAtRisk(fields: Fields, hints: Hints): FileOperation[] {
  const type =
    hints.edits || hints.overwrites || hints.removes || hints.moves ? "doubt" : "disturb";
  const paths = Object.values(fields).filter(isText).filter(isSourceFile);
  return paths.map((path) => ({ type, path }));
}

/** The files of which a sub-agent's report says that it changed them. */
function filesReported(report: string): FileOperation[] {
  const words = report
    .split("\n")
    .filter((line) => REPORTS_A_CHANGE.test(line))
    .flatMap((line) => line.split(/[\s`'"*(),:]+/));
  const paths = new Set(words.map((word) => word.replace(/\.$/, "")).filter(isSourceFile));
  return [...paths].slice(0, MOST_REPORTED).map((path) => ({ type: "disturb", path }));
}

function withPatchedFiles(operation: FileOperation, result: string): FileOperation[] {
  const folder = isDoubt(operation) ? operation.patchesIn : undefined;
  const patched = folder === undefined ? [] : [...result.matchAll(PATCHED)];
  if (patched.length === 0) return [operation];
  return patched.map(([, path = ""]) => ({ type: "change", path: resolved(path, folder) }));
}

/** The operations of a call, in the light of what its result says. */
export function operationsGiven(
  { kind, operations }: { kind: Called["kind"]; operations: FileOperation[] },
  result: string,
  isError: boolean,
): FileOperation[] {
  if (kind === "report") return filesReported(result);
  const [first] = operations;
  const start = head(result, 1200);
  if (first?.type === "view") {
    if (findMark("listing", start)) return [{ type: "name", path: first.path }];
    return IS_GONE.test(start)
      ? [{ type: "doubt", path: first.path, holds: "always" }]
      : operations;
  }
  if (kind === "command")
    return operations.flatMap((operation) => withPatchedFiles(operation, result));
  if (first && IS_OUTDATED.test(start))
    return [{ type: "disturb", path: first.path, holds: "always" }];
  const isAltered = kind === "action" && first && findMark("altered", start);
  return isAltered
    ? operations.map(({ path }) => ({ type: isError ? "doubt" : "change", path, holds: "always" }))
    : operations;
}
