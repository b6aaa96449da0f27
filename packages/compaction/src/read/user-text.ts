// Who wrote a user-role text. A text in doubt is the user's.
import { head, oneLine } from "../text.js";
import { findMark } from "./harnesses.js";

const OPENING_TAG = /\s*<([A-Za-z][\w-]{0,63})(?: [^<>]{0,300})?>/y;
const CLOSING_TAG = /<\/([A-Za-z][\w-]{0,63})>$/;
const TYPED_COMMAND = /<command-name>([^<]{1,200})<\/command-name>[^]{0,400}?<command-args>/;
/** Marks open a text, so this much of it is enough to find them. */
const OPENING_LENGTH = 2400;

const opening = (text: string): string => head(text.trimStart(), OPENING_LENGTH).trimEnd();

/** `text` without the harness's blocks before and after it. */
export function withoutAsides(text: string): string {
  let start = 0;
  for (;;) {
    OPENING_TAG.lastIndex = start;
    const tag = OPENING_TAG.exec(text)?.[1];
    const end = tag && findMark("tag", tag) ? text.indexOf(`</${tag}>`, start) : -1;
    if (end === -1) break;
    start = end + `</${tag}>`.length;
  }
  for (let rest = text.slice(start).trimEnd(); ;) {
    const tag = CLOSING_TAG.exec(rest.slice(-70))?.[1];
    const end = tag && findMark("tag", tag) ? rest.lastIndexOf(`\n<${tag}>`) : -1;
    if (end === -1) return rest;
    rest = rest.slice(0, end).trimEnd();
  }
}

/** A slash command is the harness's, but the arguments typed after it are the user's. */
function typedCommand(text: string): string {
  const match = text.trimStart().startsWith("<command-") && TYPED_COMMAND.exec(head(text, 1000));
  if (!match) return "";
  const start = match.index + match[0].length;
  return `${match[1]} ${text.slice(start, text.indexOf("</command-args>", start)).trim()}`.trim();
}

/** The name of the skill whose text this is, or announces. */
export function skillNamedBy(text: string): string | undefined {
  const named = findMark("skill", opening(text))?.captured;
  return named && oneLine(named.split(/[/\\]/).findLast(Boolean) ?? named, 120);
}

/** What the user wrote in a user-role text that answers no call. Empty if a harness wrote it all. */
export function usersWords(text: string): string {
  const own = withoutAsides(text).trim();
  if (findMark("notice", opening(own)) || skillNamedBy(text)) return "";
  const mark = findMark("interjection", text);
  const interjection = mark && text.slice(0, mark.start).trim() === "" ? mark.captured : undefined;
  return [interjection, own || typedCommand(text)].filter(Boolean).join("\n");
}

/** The mark by which a user-role text is a result, given that a call came just before it. */
export function resultMark(text: string): { tool: string | undefined; rest: string } | undefined {
  const mark = findMark("result", opening(text)) ?? findMark("result-or-user", opening(text));
  return mark && { tool: mark.captured, rest: text.trimStart().slice(mark.end).trimStart() };
}

/** Whether a user-role text may be what a call gave, as in harnesses that have no tool calls. */
export function isObservation(text: string): boolean {
  return resultMark(text) !== undefined;
}

/** Whether it is one even where the call cannot be made out. */
export function isSurelyResult(text: string): boolean {
  return findMark("result", opening(text)) !== undefined;
}
