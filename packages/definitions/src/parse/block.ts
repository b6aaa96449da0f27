import { DefinitionError } from "../errors.js";
import type { Report } from "../types.js";
import { fieldOf } from "./keys.js";

export const MAX_FILE_BYTES = 1024 * 1024;
const MAX_HEADER_LINES = 5000;

export interface Block {
  header: string;
  /** The file's line on which the header's text starts. */
  line: number;
  body: string;
  bodyLine: number;
}

export function tooLarge(path: string): DefinitionError {
  return new DefinitionError("too_large", "the file is too large: the limit is 1 MiB", path);
}

/** The text with no byte order mark and with LF line ends, if it is fit to be read at all. */
export function cleanText(text: string, path: string): string {
  if (typeof text !== "string") {
    throw new DefinitionError("not_text", "expected the file's text as a string", path);
  }
  // A UTF-16 unit takes one to three bytes, so most texts need no encoding to tell.
  const mayBeOver = text.length * 3 > MAX_FILE_BYTES;
  if (
    text.length > MAX_FILE_BYTES ||
    (mayBeOver && new TextEncoder().encode(text).length > MAX_FILE_BYTES)
  ) {
    throw tooLarge(path);
  }
  if (text.slice(0, 100).includes("\0")) {
    throw new DefinitionError("not_text", "the file is binary or UTF-16; save it as UTF-8", path);
  }
  const unmarked = text.replace(/^[\uFEFF\u200B]+/, "");
  return unmarked.includes("\r") ? unmarked.replace(/\r\n?/g, "\n") : unmarked;
}

/** Drops the blank lines around a body, but not the indent of its first line. */
export function trimBody(body: string): string {
  const start = body.length - body.trimStart().length;
  return body.slice(body.lastIndexOf("\n", start) + 1).trimEnd();
}

// Before the fence, people leave blank lines, a licence comment, or the code fence of a chat reply.
const OPENING =
  /^\s*(?<comments>(?:<!--(?:(?!-->)[^]){0,4000}-->\s*)*)(?:(?<wrapper>`{3,}|~{3,})[\w-]*\s*\n)?-{3,}[ \t]*(?:(?<language>[a-z]+)[ \t]*)?(?:\n|$)/i;
const DOUBLED_OPENING = /^(?:[ \t\n]{0,9}---[ \t]*\n){1,3}(?=[\w-]+:[^]*?\n---)/;
const CLOSING = /---(?<![^\n]---)[^\S\n]*(?:\n|$)/;
const SLOPPY_CLOSING = /(?<=^|\n)(?:[ \t]*-{3,}|\.\.\.)[ \t]*(?:\n|$)/;
const WITHOUT_OPENING = /^(?=([\w-]+):)((?:[^\n]+\n){1,100}?)---[ \t]*(?:\n|$)/;

/** Cuts the frontmatter from the body. Undefined where the file has none. */
export function findBlock(text: string, path: string, report: Report): Block | undefined {
  const opening = OPENING.exec(text);
  if (!opening) {
    const block = findUnopened(text, report);
    if (!block) warnOfLateHeader(text, report);
    return block;
  }
  const { comments, wrapper, language } = opening.groups ?? {};
  const line = opening[0].trimEnd().split("\n").length;
  if (language && !/^ya?ml$/i.test(language)) {
    const reason = `the frontmatter is marked as "${language}", and only YAML is read`;
    throw new DefinitionError("unsupported_frontmatter", reason, path, line);
  }

  const [doubled = ""] = DOUBLED_OPENING.exec(text.slice(opening[0].length)) ?? [];
  const rest = text.slice(opening[0].length + doubled.length);
  const firstLine = line + doubled.split("\n").length;
  if (doubled) {
    const message = "the frontmatter opens twice, so other tools will not see its keys";
    report("warning", "misplaced_frontmatter", firstLine - 1, message);
  }
  const closing = CLOSING.exec(rest) ?? SLOPPY_CLOSING.exec(rest);
  if (!closing) {
    const reason = "the frontmatter never closes: add a line of --- after its last key";
    throw new DefinitionError("unclosed_frontmatter", reason, path, line);
  }
  const header = rest.slice(0, closing.index);
  if (isProseBetweenRules(header)) return undefined;
  if (header.split("\n", MAX_HEADER_LINES + 2).length > MAX_HEADER_LINES + 1) {
    const reason = `the frontmatter is too large: the limit is ${MAX_HEADER_LINES} lines`;
    throw new DefinitionError("too_large", reason, path, line);
  }

  let body = rest.slice(closing.index + closing[0].length).trimEnd();
  if (wrapper && body.startsWith(wrapper)) body = body.slice(wrapper.length);
  else if (wrapper && body.endsWith(`\n${wrapper}`)) body = body.slice(0, -wrapper.length);
  if (wrapper || comments) {
    const before = wrapper ? "a code fence" : "a comment";
    const message = `${before} comes before the frontmatter, so other tools will not see it`;
    report("warning", "misplaced_frontmatter", line, message);
  }
  return { header, line: firstLine, body, bodyLine: firstLine + header.split("\n").length };
}

function isProseBetweenRules(header: string): boolean {
  return !/[:=：]|allowed.?tools/i.test(header) && /^[^\s#]/m.test(header);
}

function findUnopened(text: string, report: Report): Block | undefined {
  const [whole, firstKey = "", header = ""] = WITHOUT_OPENING.exec(text) ?? [];
  const field = fieldOf(firstKey);
  if (!whole || !field || field === "context") return undefined;
  report("warning", "misplaced_frontmatter", 1, "the frontmatter lacks its opening line of ---");
  return { header, line: 1, body: text.slice(whole.length), bodyLine: whole.split("\n").length };
}

/** It does not `split` on the pattern, which in some processes is tried afresh at each character. */
export function beforeCodeFence(text: string): string {
  const fence = text.search(/```|~~~/);
  return fence < 0 ? text : text.slice(0, fence);
}

/** A header below a title is body text to every tool, which its author may not know. */
function warnOfLateHeader(text: string, report: Report): void {
  const top = beforeCodeFence(text.slice(0, 500));
  const late = /---.{0,8}\n([\w-]+):/.exec(top);
  if (!late || !fieldOf(late[1] ?? "")) return;
  const line = top.slice(0, late.index).split("\n").length;
  const message = "this looks like frontmatter, but text comes before it, so it is read as body";
  report("warning", "misplaced_frontmatter", line, message);
}
