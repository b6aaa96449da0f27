// The recap is a stored format: a layout that is released must stay readable in every later release.
import type { Ledger, List } from "../read/ledger.js";

export interface Recap {
  /** How many messages it stands for, over all rounds. */
  folded: number;
  ledger: Ledger;
  summary?: string | undefined;
  /** No turn will follow it, so the last remark may take more room. Not stored. */
  standsAlone?: boolean;
}

export const VERSION = 1;
export const ROOT_TAG = "windrow-recap";

/** Each list's tag, in the order in which they are written. */
export const LIST_TAGS: Record<List, string> = {
  notices: "notices",
  skills: "skills-loaded",
  read: "files-read",
  lookups: "lookups",
  commands: "commands-run",
  errors: "errors-seen",
  actions: "actions-taken",
  changed: "files-changed",
  todos: "todo-list",
  remarks: "assistant-remarks",
};

const TAGS = [
  ROOT_TAG,
  "user",
  "user-messages",
  "assistant-asked",
  "unreadable-recap",
  "model-summary",
  ...Object.values(LIST_TAGS),
].join("|");

const TAG_AHEAD = `(?=\\\\*(?:\\s*/)?\\s*(?:${TAGS})(?![\\w-]))`;
const TO_ESCAPE = new RegExp(`<${TAG_AHEAD}`, "gi");
const TO_UNESCAPE = new RegExp(`<\\\\${TAG_AHEAD}`, "gi");

/**
 * Puts a backslash after the `<` of anything that looks like one of the recap's tags, or like an
 * escaped one. Nothing else changes, so that paths, commands and code can be copied as they stand.
 */
export function escape(text: string): string {
  return text.replace(TO_ESCAPE, "<\\").toWellFormed();
}

export function unescape(text: string): string {
  return text.replace(TO_UNESCAPE, "<");
}
