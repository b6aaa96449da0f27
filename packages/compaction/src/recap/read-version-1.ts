// Version 1 kept a list for each kind of entry, and no order between the lists.
import { noFacts, type Called, type Event, type Said } from "../read/facts.js";
import type { LedgerKind } from "../read/ledger.js";
import { readOldOutcome } from "../read/outcome-line.js";
import { ARROW, escapingTags, ROOT_TAG, type Recap } from "./layout.js";

const LISTS = new Map<string, LedgerKind>([
  ["notices", "notices"],
  ["skills-loaded", "skills"],
  ["files-read", "read"],
  ["lookups", "lookups"],
  ["commands-run", "commands"],
  ["errors-seen", "errors"],
  ["actions-taken", "actions"],
  ["files-changed", "changed"],
  ["todo-list", "todos"],
  ["assistant-remarks", "remarks"],
  ["user-messages", "requests"],
]);
const SPEAKERS = new Map<string, Said["by"]>([
  ["user", "user"],
  ["assistant-asked", "assistant"],
  ["unreadable-recap", "unreadable-recap"],
]);
const { escape, unescape } = escapingTags([
  ROOT_TAG,
  "model-summary",
  ...SPEAKERS.keys(),
  ...LISTS.keys(),
]);
const OPENING = /<([a-z-]+)(?: (answered|open)| older-omitted=(\d+))?(\/?)>/y;
const UNORDERED =
  "The entries above come from an older recap, which sorted them by kind and not by time.";

function callIn(line: string, kind: LedgerKind): Called {
  const [, entry = "", later] = /^(.*?)(?: \[(worked later)\])?$/s.exec(line) ?? [];
  const arrow = kind === "commands" ? -1 : entry.indexOf(ARROW);
  const label = arrow === -1 ? entry : entry.slice(0, arrow);
  const isCommand = kind === "commands" || (kind === "errors" && !/^[\w.:-]+\(/.test(label));
  return {
    type: "called",
    kind: isCommand ? "command" : kind === "lookups" ? "lookup" : "action",
    label,
    outcome: arrow === -1 ? undefined : readOldOutcome(entry.slice(arrow + ARROW.length)),
    lines: [],
    later: later as Called["later"],
    at: 0,
  };
}

function enterList({ facts }: Recap, kind: LedgerKind, lines: string[]): void {
  for (const text of lines) {
    if (kind === "todos" || kind === "skills") facts[kind].push(text);
    else if (kind === "read" || kind === "changed")
      facts.files.push({ path: text, status: kind, touches: [], lines: [] });
    else if (kind === "notices" || kind === "remarks")
      facts.events.push({
        type: "said",
        by: kind === "notices" ? "harness" : "assistant",
        text,
        at: 0,
        followsGap: true,
      });
    else facts.events.push(callIn(text, kind));
  }
}

/** `body` is what stands between the preamble and the closing tag. */
export function readVersion1(body: string, folded: number): Recap | undefined {
  const recap: Recap = { folded, facts: noFacts() };
  const { events, omitted } = recap.facts;
  let isAsked = false;
  for (let at = 0; at < body.length;) {
    OPENING.lastIndex = at;
    const [opening, tag = "", status, missing, empty] = OPENING.exec(body) ?? [];
    if (!opening) return undefined;
    const start = at + opening.length;
    const closing = empty ? "\n" : `</${tag}>\n`;
    const end = empty ? start : body.indexOf(closing, start);
    if (end === -1 || !body.startsWith(closing, end)) return undefined;
    const text = unescape(body.slice(start, end));
    // A bare tag inside a section means that the section's own end is missing.
    if (escape(text) !== body.slice(start, end).toWellFormed()) return undefined;
    at = end + closing.length;

    const [kind, by] = [LISTS.get(tag), SPEAKERS.get(tag)];
    if (kind) enterList(recap, kind, text.split("\n").filter(Boolean));
    else if (by)
      events.push({
        type: "said",
        by,
        text,
        at: 0,
        isOpen: status === "open",
        followsGap: !isAsked,
      });
    else if (tag === "model-summary") recap.summary = text;
    else return undefined;
    if (kind && missing) omitted[kind] = Number(missing);
    isAsked = tag === "assistant-asked";
  }
  recap.facts.endsInGap = !isAsked;
  const note: Event = { type: "said", by: "note", text: UNORDERED, at: 0 };
  if (events.some(({ type }) => type === "called")) events.push(note);
  return recap;
}
