// What a call did to files, as operations on their text.
import { isRecord } from "../json.js";

export type FileChange =
  | { type: "write"; text: string }
  | { type: "replace"; before: string; after: string; isEverywhere?: boolean }
  /** It changed in a way that the call does not show, so what was known of its text is void. */
  | { type: "change" }
  | { type: "remove" };

/** The file, or any in that folder, may have changed. A `doubt` voids its text, and after a `disturb` most of it stands. */
export interface Doubt {
  type: "doubt" | "disturb";
  path: string;
  /** The files of the folder that are meant, if not all. */
  only?: RegExp | undefined;
  /** The folder of a `patch`, whose output says which files it changed. */
  patchesIn?: string | undefined;
}

export type FileOperation = {
  path: string;
  /**
   * When it is made although the call is not known to have succeeded: always, since the result says so,
   * or because it is an earlier part of a command.
   */
  holds?: "always" | "on any exit" | "unless it failed";
} & (
  | FileChange
  /** It was looked into, but the result is not simply its text. */
  | { type: "mention" }
  /** A command names it, which does not show that it exists. */
  | { type: "name" }
  /** The result is the file's text: all of it, or a range. */
  | { type: "view"; isWhole: boolean; firstLine?: number | undefined }
  | Doubt
);

export function isDoubt(operation: FileOperation): operation is FileOperation & Doubt {
  return operation.type === "doubt" || operation.type === "disturb";
}

export const PATCH_HEADER =
  /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b\/)([^\t\r\n]+)/gm;

const OLD_KEY = /^(?:old_?(?:str|string|text|content)|search)$/i;
const NEW_KEY = /^(?:new_?(?:str|string|text|content)|replace|replacement)$/i;
const TEXT_KEY = /^(?:contents?|file_?text|text)$/i;
const SEARCH_BLOCK = /^[<-]{7} SEARCH\r?\n/m;

const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };

/** The text of a string literal in a script. */
export function unescapeLiteral(literal: string): string {
  return literal.replace(/\\([^])/g, (_, letter: string) => ESCAPES[letter] ?? letter);
}

function hunks(path: string, body: string): FileOperation[] {
  return body.split(/^@@.*\n/m).flatMap((hunk) => {
    const lines = hunk
      .split("\n")
      .filter((line) => /^(?:[ +-]|$)/.test(line) && !line.startsWith("--- a/"));
    const side = (without: string): string =>
      lines
        .flatMap((line) => (line.startsWith(without) ? [] : line.slice(1)))
        .join("\n")
        .trimEnd();
    const [before, after] = [side("+"), side("-")];
    return before === after ? [] : { type: "replace" as const, path, before, after };
  });
}

/** A unified diff or a Codex patch, also where it is a string literal in a script. */
export function patchOperations(patch: string): FileOperation[] {
  const text = (patch.includes("Begin Patch\\n") ? unescapeLiteral(patch) : patch).replaceAll(
    "\r\n",
    "\n",
  );
  const headers = [...text.matchAll(PATCH_HEADER)];
  return headers.flatMap(({ 0: header, 1: name = "", index }, at): FileOperation[] => {
    const path = name.trim();
    const [body = ""] = text
      .slice(index + header.length + 1, headers[at + 1]?.index)
      .split("*** End Patch", 1);
    const changes = hunks(path, body);
    const [first] = changes;
    if (header.includes("Add File") && first?.type === "replace")
      return [{ type: "write", path, text: first.after }];
    if (header.includes("Delete File") || headers[at + 1]?.[0].includes("Move to"))
      return [{ type: "remove", path }];
    return changes.length > 0 ? changes : [{ type: "change", path }];
  });
}

function stringAt(fields: Record<string, unknown>, pattern: RegExp): string | undefined {
  const value = Object.entries(fields).find(([key]) => pattern.test(key))?.[1];
  return typeof value === "string" ? value : undefined;
}

function searchBlocks(path: string, diff: string): FileOperation[] {
  return diff
    .split(SEARCH_BLOCK)
    .slice(1)
    .map((block) => {
      const [before = "", after = ""] = block.split(/\r?\n?^(?:={7}|[>+]{7} REPLACE)\r?$\n?/m);
      return { type: "replace", path, before, after };
    });
}

/** The replacements that an editing tool's arguments spell out. */
export function replacements(path: string, fields: Record<string, unknown>): FileOperation[] {
  const blocks = typeof fields.diff === "string" ? searchBlocks(path, fields.diff) : [];
  const edits: unknown[] = Array.isArray(fields.edits) ? fields.edits : [fields];
  return blocks.concat(
    edits.filter(isRecord).flatMap((edit) => {
      const [before, after = ""] = [stringAt(edit, OLD_KEY), stringAt(edit, NEW_KEY)];
      const isEverywhere =
        edit.replace_all === true ||
        edit.replaceAll === true ||
        Number(edit.expected_replacements) > 1;
      return before === undefined
        ? []
        : { type: "replace" as const, path, before, after, isEverywhere };
    }),
  );
}

/** What a tool that writes `path` did to it. Only one that `overwrites` gives all of its text. */
export function writeOperations(
  path: string,
  fields: Record<string, unknown>,
  overwrites: boolean,
): FileOperation[] {
  const edits = replacements(path, fields);
  if (edits.length > 0) return edits;
  const text = stringAt(fields, TEXT_KEY);
  const appends = fields.mode === "append" || fields.append === true;
  return [
    overwrites && !appends && text !== undefined
      ? { type: "write", path, text }
      : { type: "change", path },
  ];
}
