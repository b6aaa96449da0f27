// The recap is a stored format: a layout that is released must stay readable in every later release.
import type { Called, Facts, Said } from "../read/facts.js";

export interface Recap {
  /** How many messages it stands for, over all rounds. */
  folded: number;
  facts: Facts;
  summary?: string | undefined;
}

export const VERSION = 2;
export const ROOT_TAG = "windrow-recap";

/** A text on one line follows its speaker's label and a colon. A longer one stands in a tag of that name. */
export const SPEAKERS: Record<Said["by"], string> = {
  user: "user",
  answers: "user-answers",
  assistant: "assistant",
  plan: "accepted-plan",
  harness: "notice",
  attachment: "attached",
  note: "note",
  "unreadable-recap": "unreadable-recap",
};

export const CALL_LABELS: Record<Called["kind"], string> = {
  command: "$ ",
  action: "call: ",
  lookup: "lookup: ",
  report: "delegated: ",
};

export const LIST_TAGS = {
  read: "files-read",
  changed: "files-changed",
  removed: "files-removed",
  skills: "skills-loaded",
  todos: "todo-list",
};
/** Follows the path of a file whose text a later command may have rewritten. */
export const IN_DOUBT = " may-have-changed";
export const ARROW = " → ";
/** Stands on a line of its own where something that was said is left out. */
export const TALK_GAP = "…";

export interface Escaping {
  escape: (text: string) => string;
  unescape: (text: string) => string;
}

/**
 * Puts a backslash after the `<` of anything that looks like one of `tags`, or like an escaped one.
 * Nothing else changes, so that paths, commands and code can be copied as they stand.
 */
export function escapingTags(tags: readonly string[]): Escaping {
  const ahead = `(?=\\\\*(?:\\s*/)?\\s*(?:${tags.join("|")})(?![\\w-]))`;
  const [bare, escaped] = [new RegExp(`<${ahead}`, "gi"), new RegExp(`<\\\\${ahead}`, "gi")];
  return {
    escape: (text) => text.replace(bare, "<\\").toWellFormed(),
    unescape: (text) => text.replace(escaped, "<"),
  };
}

const tags = escapingTags([
  ROOT_TAG,
  ...Object.values(SPEAKERS),
  ...Object.values(LIST_TAGS),
  "file-text",
  "model-summary",
  "omitted",
]);

/** A quoted line that opens with the user's label gets a backslash too. */
export function escape(text: string): string {
  return tags.escape(text).replace(/(?<=[\n\r\u2028\u2029])(?=\\*user(?:-answers)?:)/g, "\\");
}

export function unescape(text: string): string {
  return tags.unescape(text).replace(/(?<=[\n\r\u2028\u2029])\\(?=\\*user(?:-answers)?:)/g, "");
}
